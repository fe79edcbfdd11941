// The data of a report, as report/page/page_html.cpp writes it, and what the modules pass to each other.

/** @typedef {string | number | null} Value */
/** @typedef {{name: string, unit: string, role: string, values: Value[]}} Column */

/** @typedef {{width: number, svg: string, marks: number[]}} Drawing Each mark is four numbers: two corners. */
/** @typedef {{text: string, row: number, column: number, map: number}} Highlight */

/**
 * @typedef {object} Figure
 * @property {string} kind
 * @property {string} owner The trace, result or comparison that it is of.
 * @property {string} title
 * @property {string} note
 * @property {string} omitted Which rows it has, if not all.
 * @property {Highlight[]} highlights
 * @property {Column[]} columns
 * @property {boolean} [wide]
 * @property {boolean} [folded]
 * @property {Drawing[]} [drawings] The narrowest first.
 * @property {HeatMap[]} [maps]
 * @property {Timeline} [timeline]
 */

/**
 * @typedef {object} Heat
 * @property {string} title
 * @property {number} size
 * @property {number} perBin Each cell is the largest of a square this wide, and each total of a run this long.
 * @property {(number | string)[]} cells Threes: row minus the last row, column minus row, bytes.
 * @property {[number, number][]} runs From a position on, the ranks count up from a rank.
 * @property {number[]} sent
 * @property {number[]} received
 * @property {number[]} hostStarts The positions at which the host changes.
 * @property {string[]} hosts The host from each of those on.
 * @property {Record<string, HeatScale>} scales
 */
/** @typedef {{edges: number[], classes: {label: string, light: string, dark: string}[]}} HeatScale */
/** @typedef {{name: string, detail: string, ranks: Heat, nodes: Heat | null}} HeatMap */

/**
 * @typedef {object} Timeline
 * @property {number} tickNs
 * @property {{ranks: number, arrivals: number[], times: number[], last: string, lastRow: number}[]} calls
 * @property {{perBin: number, ranks: number[], sent: number[], received: number[], hosts: number[]}[]} ranks
 * @property {string[]} hosts
 * @property {CallView[]} views
 */
/** @typedef {{title: string, note: string, parts: {name: string, light: string, dark: string}[]}} CallView */

/**
 * @typedef {object} Block
 * @property {string} title
 * @property {string} subtitle
 * @property {{label: string, value: string, detail: string}[]} headlines
 * @property {string[]} findings
 * @property {string[]} warnings
 * @property {Figure[]} figures
 */
/** @typedef {{about: string, sentences: string[], caveats: string[], advice: string}} Answer */
/**
 * @typedef {object} Report
 * @property {string} title
 * @property {string} origin
 * @property {Record<string, string>} darkColours
 * @property {Answer[]} answers
 * @property {Figure} [picture] It goes with the first answer.
 * @property {{name: string, blocks: Block[]}[]} sections
 */

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/**
 * A drawing whose marks are numbered, so that a pointer or the keyboard can go to each.
 * @typedef {object} Plot
 * @property {SVGSVGElement} svg
 * @property {number} count
 * @property {(x: number, y: number, radius: number) => number} markAt Negative for none. A finger has the larger radius.
 * @property {(mark: number) => Box} boxOf
 * @property {(mark: number) => [string, string][]} describe
 * @property {(label: number) => number} [markOf] The nearest to a number that was typed; negative past the last.
 * @property {number} [rowStep] How far the up and down keys go.
 */

export {};

import pytest

pytest.register_assert_rewrite("page")

from page import start_chromium, start_firefox  # noqa: E402


@pytest.fixture(scope="module", params=[start_chromium, start_firefox], ids=["chromium", "firefox"])
def browser(request, tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    browser = request.param(downloads)
    browser.downloads = downloads
    yield browser
    browser.quit()

repo:
  namespace: a2av
  api: v2.2

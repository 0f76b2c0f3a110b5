version: v2
lint:
  use:
    - STANDARD
    - COMMENTS
# The strictest category: generated Python and Go code is public, so even moving a message to another file breaks users.
breaking:
  use:
    - FILE

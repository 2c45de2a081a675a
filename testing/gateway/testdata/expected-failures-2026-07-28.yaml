server:
  # The gateway's prompts are Arena's skills. An upstream server's prompts, and the
  # completion of their arguments, are not passed on.
  - completion-complete
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-embedded-resource
  - prompts-get-with-image
  - input-required-result-non-tool-request

# A REJECT fails its unit, and so stops the chain.
title: Review chain
units:
  parser:
    task: Export parseDuration(text), which reads "90s" or "1h30m" as milliseconds.
    files: src/duration.js
  correctness:
    task: Review src/duration.js for wrong results.
    role: reviewer
    dependencies: parser
  safety:
    task: Review src/duration.js for input that would make it slow.
    role: reviewer
    dependencies: correctness

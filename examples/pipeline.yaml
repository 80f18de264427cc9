title: Pipeline
goal: A store for short notes.
units:
  format:
    task: Describe the format of a note.
    files: docs/format.md
    role: architect
  store:
    task: Write and read notes in that format.
    files: src/store.js
    dependencies: format
  manual:
    task: Show how the store is used, in ten lines.
    files: README.md
    dependencies: store

# The lead can only ask. The tester has the command once its host's operator approves.
title: Specify, build, test, and be granted a tool
goal: A function that turns a title into a slug.
units:
  tool:
    task: Propose that harbor may run the command `node --test` without asking. Finish once that is answered.
    role: lead
  specify:
    task: Specify slugify(title), with five examples.
    files: SPEC.md
    role: architect
  build:
    task: Build it, with a test for each example.
    files: [src/slugify.js, test/slugify.test.js]
    dependencies: specify
  test:
    task: Run the tests with `node --test`.
    persona: harbor
    dependencies: [build, tool]

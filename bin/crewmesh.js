#!/usr/bin/env node
// CommonJS, by the package.json beside it, because Node's module loader would add a third to a quick command.
require('../dist/cli/bundle.cjs')

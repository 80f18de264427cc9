// Takes a checkout in any state to a current dist/. It is also the package's `prepare` script.
import { compile } from './compile.js'
import { installIfNeeded, installing } from './install.js'
import { removeStrayLink } from './stray-link.js'

if (!installing) {
  installIfNeeded()
  compile()
  removeStrayLink()
}

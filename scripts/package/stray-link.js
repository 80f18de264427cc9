import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs'
import { join } from 'node:path'
import { root } from './checkout.js'

/**
 * Makes `npm install --global GIT_URL` work. npm prepares its temporary clone with a second `npm install`
 * that wrongly inherits --global, and so replaces the package's folder with a link to the clone. The package
 * would be unpacked through that link and deleted with the clone, so this puts the folder back.
 *
 * Dependencies unpacked into the folder meanwhile would be lost too. That is why package.json bundles one:
 * npm unpacks a package that has a bundle before any of its dependencies.
 */
export function removeStrayLink() {
  const { _PACOTE_NO_PREPARE_: preparingClone, npm_config_global_prefix: prefix } = process.env
  if (!preparingClone || !prefix) return
  const folder = join(prefix, 'lib/node_modules/crewmesh')
  if (!existsSync(folder) || realpathSync(folder) !== realpathSync(root)) return
  unlinkSync(folder)
  mkdirSync(folder)
}

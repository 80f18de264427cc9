import { fileURLToPath } from 'node:url'

/** The path of a file in this package. This module and both bundles are two folders below the root. */
export function packageFile(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url))
}

import { delimiter, dirname } from 'node:path'
import { CrewError } from '../../base/errors.ts'

/** What ordinary programs need in order to find their files. None of it is a credential. */
const inherited = [
  /^(PATH|HOME|USER|LOGNAME|SHELL|TMPDIR|TZ)$/,
  /^(LANG|LANGUAGE)$/,
  // Spelt out because ssh forwards any LC_* variable, so people smuggle other things under that prefix.
  /^LC_(ALL|COLLATE|CTYPE|MESSAGES|MONETARY|NUMERIC|TIME)$/,
  /^XDG_(CACHE|CONFIG|DATA|STATE)_HOME$/,
  /^(SSL_CERT_FILE|SSL_CERT_DIR|NODE_EXTRA_CA_CERTS)$/,
]

const systemPath = '/usr/local/bin:/usr/bin:/bin'

export function personaEnvironment(options: {
  /** Each is NAME, taken from the station's environment, or NAME=VALUE. */
  passed: string[]
  /** The station's own settings, which a definition cannot override. */
  extra: Record<string, string>
  /** A folder that is put first on PATH. */
  binDir: string
}): Record<string, string> {
  const allowed = Object.keys(process.env).filter((name) => inherited.some((pattern) => pattern.test(name)))
  const environment = {
    ...Object.fromEntries([...allowed, ...options.passed].map(variable)),
    ...options.extra,
  }
  const path = [options.binDir, environment.PATH || systemPath, dirname(process.execPath)]
  return { ...environment, PATH: path.join(delimiter) }
}

function variable(entry: string): [name: string, value: string] {
  const equals = entry.indexOf('=')
  if (equals >= 0) return [entry.slice(0, equals), entry.slice(equals + 1)]
  const value = process.env[entry]
  if (typeof value === 'string') return [entry, value]
  throw new CrewError(
    'missing-variable',
    `The persona needs ${entry}, which the station's environment lacks. Set it and run "crewmesh restart", or give the persona ${entry}=VALUE.`,
  )
}

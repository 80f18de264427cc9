import { limits } from '../../base/limits.ts'

const mask = '[masked]'

/** Tokens with a recognisable prefix, including crewmesh's own. */
const tokens = [
  /sk-(?=[\w-]{0,200}\d)[\w-]{20,}/,
  /[sr]k_(?:live|test)_\w{16,}/,
  /(?:gh[pousr]_|github_pat_|npm_|hf_|whsec_)(?=\w{0,40}[A-Z\d])\w{30,}/,
  /(?:glpat-|pypi-Ag|xox[abeprs]-|xapp-\d|GOCSPX-|ya29\.)[\w.-]{16,}/,
  /(?:AKIA|ASIA)[A-Z\d]{16}\b/,
  /AIza[\w-]{35}/,
  /eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/,
  /crewmesh1[\w-]{40,}/,
  /crewmesh-recovery-[\da-f]{32,}/,
]
const token = new RegExp(
  `(?:(?<![\\w-])|(?<=\\\\[nrt]|:-))(?:${tokens.map(({ source }) => source).join('|')})`,
  'g',
)

const keyStart = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----/
// Also matches a key that is cut off, or held in a JSON string.
const privateKey = new RegExp(
  `${keyStart.source}(?:[\\s>]|\\\\[rn])*(?:[\\w+/=]{16,}|[\\w-]+: .*)(?:(?:[\\s>]|\\\\[rn])+(?:[\\w+/=]{16,}|[\\w-]+: .*|[\\w+/=]+(?=(?:[\\s>]|\\\\[rn])+-----END)))*`,
  'g',
)
const urlPassword = /(:\/\/[^\s/:@]{0,100}:)(?![$<{*])[^\s/@]{3,200}(?=@)/g
const header = /\b((?:Bearer|Basic) )(?=[\w.~+/=-]{0,60}[\d=])[\w.~+/=-]{16,}/g
const setting =
  /((?:secret|token|passw(?:or)?d|_pass|api[_-]?key|(?:access|private|secret)[_-]?key(?:_base)?)\\?["']?(?: {0,40}[:=] {0,40}| is )\\?["'`]?)([\w!#$%&*+/@^~.=-]{8,})(\(?)/gi

/**
 * Whether a value looks like a generated token or a password. Source code also assigns to names such as
 * `token`, so the name alone proves nothing.
 */
const looksSecret = (value: string) =>
  /\d/.test(value) &&
  /[a-z]/i.test(value) &&
  !/^(?:[a-z_]\w*\.)+[a-zA-Z_]\w*$|^[.~$]|^(?:\/[a-z\d._-]+)+$|^[a-z]+\d{1,3}[A-Z][a-z]+$/.test(value)

/** Masks what looks like a credential. This catches accidents, and does not stop a malicious agent. */
export const maskCredentials = (text: string): string => hideSecrets(text, () => mask)

/** Masks each string in a JSON text. Masking the whole could swallow a closing quote. */
export const maskInJson = (json: string): string =>
  JSON.stringify(JSON.parse(json), (_, value) => (typeof value === 'string' ? maskCredentials(value) : value))

/**
 * Masks a command that a person is to approve. It never hides text that could be another command, or a path
 * that leaves a folder.
 */
export const maskInCommand = (text: string): string =>
  hideSecrets(text, (secret) =>
    secret.replace(keyStart.test(secret) ? /[\w+/=]{40,}/g : /^[\w+=/-]+(?:\.[\w+=-]+)*/, mask),
  )

function hideSecrets(text: string, hide: (secret: string) => string): string {
  const afterLabel = (whole: string, label: string) => label + hide(whole.slice(label.length))
  return text
    .replace(privateKey, hide)
    .replace(token, hide)
    .replace(urlPassword, afterLabel)
    .replace(header, afterLabel)
    .replace(setting, (whole, label, value, call) =>
      looksSecret(value) && !call ? afterLabel(whole, label) : whole,
    )
}

/** Masks a stream. It holds back an unfinished line or key, which the next chunk may complete. */
export class Masker {
  #held = ''

  push(chunk: Uint8Array): Buffer {
    const text = this.#held + Buffer.from(chunk).toString('latin1')
    const lines = text.slice(0, text.lastIndexOf('\n') + 1)
    const keyAt = lines.lastIndexOf('-----BEGIN ')
    const isInKey = keyAt >= 0 && !lines.includes('-----END ', keyAt)
    const lineStart = isInKey ? lines.lastIndexOf('\n', keyAt) + 1 : lines.length
    const cut = text.length - lineStart > limits.maskedLineBytes ? text.length : lineStart
    this.#held = text.slice(cut)
    return masked(text.slice(0, cut))
  }

  end(): Buffer {
    return masked(this.#held)
  }
}

/** Latin-1 maps each byte to one character, so unmasked bytes come out exactly as they went in. */
const masked = (text: string) => Buffer.from(maskCredentials(text), 'latin1')

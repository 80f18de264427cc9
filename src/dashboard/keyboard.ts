import { emitKeypressEvents, type Interface, type Key as Keypress } from 'node:readline'
import { limits } from '../base/limits.ts'

export interface Key {
  /** Such as `a`, `?`, `f3`, `ctrl-g`, `alt-2`, `shift-tab` or `paste`. */
  name: string
  /** The text that the key types, or '' if it types none. */
  text: string
}

function keyOf({ sequence = '', name = sequence, ctrl, meta, shift }: Keypress): Key {
  if (/^\P{Cc}+$/u.test(sequence)) return { name: sequence, text: sequence }
  if (name === 'escape') return { name, text: '' }
  return { name: `${ctrl ? 'ctrl-' : ''}${meta ? 'alt-' : ''}${shift ? 'shift-' : ''}${name}`, text: '' }
}

/** Calls `onKey` for each key, and once for a whole paste. Returns a function that stops reading. */
export function readKeys(input: NodeJS.ReadStream, onKey: (key: Key) => void): () => void {
  let pasted: string | undefined
  const onKeypress = (_text: string | undefined, keypress: Keypress) => {
    if (keypress.name === 'paste-start') pasted = ''
    else if (pasted === undefined) onKey(keyOf(keypress))
    else if (keypress.name !== 'paste-end') pasted += keypress.sequence ?? ''
    else {
      const text = pasted.replace(/\r\n?/g, '\n')
      pasted = undefined
      onKey({ name: 'paste', text })
    }
  }
  emitKeypressEvents(input, { escapeCodeTimeout: limits.escapeKeyMs } as unknown as Interface)
  input.on('keypress', onKeypress)
  return () => void input.off('keypress', onKeypress)
}

import type { ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

export interface Scratch {
  folder: string
  own<Child extends ChildProcess>(child: Child): Child
}

/** A folder and processes that last as long as `use`. */
export async function withScratch<T>(use: (scratch: Scratch) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'crewmesh-bench-'))
  const children: ChildProcess[] = []
  const own: Scratch['own'] = (child) => {
    children.push(child)
    return child
  }
  try {
    return await use({ folder, own })
  } finally {
    for (const child of children) if (child.kill('SIGKILL')) await once(child, 'exit')
    rmSync(folder, { recursive: true })
  }
}

/** Rejects, rather than waits for ever, if the child ends first. */
export function nextMessage<T>(child: ChildProcess): Promise<T> {
  return new Promise((resolve, reject) => {
    const fail = () => reject(new Error(`${child.spawnargs.join(' ')} ended early`))
    child.once('exit', fail).once('message', (message) => {
      child.off('exit', fail)
      resolve(message as T)
    })
  })
}

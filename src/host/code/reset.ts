import { appendFile, mkdir, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { copyIndex } from './capture.ts'
import { pinnedProjectFile } from './checkout.ts'
import { commitsOf, formatOf } from './commits.ts'
import { submoduleMode } from './edits.ts'
import { Git } from './git.ts'
import { inspect, onDisk } from './paths.ts'
import type { ProjectStore } from './project-store.ts'
import type { Slot } from './slot.ts'
import type { WorktreeOptions } from './types.ts'

const everything = { recursive: true, force: true }

/** Resets a slot to hold the tree's files, the files that the tree ignores, and nothing else. */
export async function resetFiles(store: ProjectStore, slot: Slot, tree: string): Promise<void> {
  const git = store.gitFor(slot.path, slot.index)
  const [attributes] = await Promise.all([
    git.fields(['diff-index', '--cached', '--name-only', '-z', tree, '--', ':(glob)**/.gitattributes']),
    removeWhatGitOverlooks(git, tree),
    rm(join(slot.path, '.git'), everything),
    // A station that was killed during a checkout leaves this lock behind.
    rm(`${slot.index}.lock`, everything),
  ])
  // New attributes can change how an unchanged file is written, so the stat cache no longer holds.
  if (attributes.length > 0) await rm(slot.index, everything)
  await git.run(['read-tree', '--reset', '-u', tree])
  // Removing a stray .gitignore uncovers the files that it hid.
  let removed: string
  do removed = await git.text(['clean', '-ffd'])
  while (removed.includes('.gitignore'))
}

/** Removes what `git clean` misses: nested git folders, submodules' files, and links in place of folders. */
async function removeWhatGitOverlooks(git: Git, tree: string): Promise<void> {
  for (const entry of await git.fields(['ls-tree', '-r', '-d', '-z', tree])) {
    const folder = entry.slice(entry.indexOf('\t') + 1)
    const found = inspect(git.folder, folder)
    if (found === undefined) continue
    const stray = found.isDirectory() && !entry.startsWith(submoduleMode) ? `${folder}/.git` : folder
    if (inspect(git.folder, stray)) await rm(onDisk(git.folder, stray), everything)
  }
}

/** Gives the persona a throwaway repository that borrows the store's objects. The station never uses it. */
export async function createPersonaRepository(
  store: ProjectStore,
  slot: Slot,
  options: WorktreeOptions,
): Promise<void> {
  const { snapshot, project, persona, copies } = options
  const [[commit]] = await Promise.all([
    store.commits([snapshot.commit]),
    Git.isolated(slot.path)
      .with({ GIT_DEFAULT_REF_FORMAT: 'files' })
      .run(['init', '--quiet', '--template=', `--object-format=${formatOf(snapshot.commit)}`]),
  ])
  const onBase = snapshot.base !== '' && commit?.parents.join() === snapshot.base
  const name = JSON.stringify(persona)
  const files = {
    HEAD: [snapshot.commit],
    shallow: onBase ? [snapshot.base] : commitsOf(snapshot),
    'objects/info/alternates': [store.objects],
    'info/exclude': copies.map(({ to }) => `/${to.replace(/[\\*?[ ]/g, '\\$&')}`),
    [pinnedProjectFile]: [JSON.stringify(project)],
    ...(snapshot.base === '' ? {} : { 'refs/heads/base': [snapshot.base] }),
  }
  const folder = join(slot.path, '.git')
  await mkdir(join(folder, 'info'), { recursive: true })
  await Promise.all([
    ...Object.entries(files).map(([file, lines]) => writeFile(join(folder, file), `${lines.join('\n')}\n`)),
    appendFile(
      join(folder, 'config'),
      `[user]\nname = ${name}\nemail = ${name}\n[commit]\ngpgsign = false\n`,
    ),
    copyIndex(slot.index, join(folder, 'index')),
  ])
}

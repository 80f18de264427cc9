export interface Project {
  /** Hex: the root commit, or a hash of the git folder's path while there is no commit. */
  id: string
  /** A label: the name of the main worktree's folder. */
  name: string
}

export interface Checkout {
  root: string
  /** The caller's folder relative to the root, with no trailing slash; '' at the top. */
  prefix: string
  project: Project
  /** The id that this repository had before its first commit. */
  firstId?: string
}

export interface Snapshot {
  commit: string
  tree: string
  /** The commit to compare with; '' if there is none. */
  base: string
}

/** One commit whose parent is a snapshot's commit. */
export interface Change {
  commit: string
  tree: string
}

export interface SnapshotOptions {
  /** A commit-ish of the checkout, or the full id of a commit in the store. Default: the working tree. */
  ref?: string
  base?: string
}

/** A file on the host, and the path in the worktree that it is copied to. */
export interface Copy {
  from: string
  to: string
}

export interface WorktreeOptions {
  project: Project
  persona: string
  /** A hex id. */
  assignment: string
  snapshot: Snapshot
  copies: Copy[]
  /** Whether a set-up command runs first. If so, nothing counts as the persona's work until `markSetUp`. */
  hasSetUp?: boolean
}

export interface CollectOptions {
  message: string
  /** A full address, such as forge@buildbox. */
  author: string
  packFile: string
}

export interface Worktree {
  path: string
  /** Marks everything changed so far as set-up, which is left out of the persona's change. */
  markSetUp(): Promise<void>
  /** Commits what the persona changed and writes its pack. Undefined if nothing changed. */
  collect(options: CollectOptions): Promise<Change | undefined>
  /** Frees the folder. Work that was not collected stays available through `recoverWorktree`. */
  close(): Promise<void>
}

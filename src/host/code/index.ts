export { findCheckout, isTracked } from './checkout.ts'
export { CodeStore } from './code-store.ts'
export { findTarget, forkOf, topFiles } from './target.ts'
export type { Change, Checkout, Project, Snapshot, Worktree } from './types.ts'

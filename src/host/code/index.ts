export { findCheckout } from './checkout.ts'
export { CodeStore } from './code-store.ts'
export type { Change, Checkout, Project, Snapshot, Worktree } from './types.ts'

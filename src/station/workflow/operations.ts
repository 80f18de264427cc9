export * from './diff-operations.ts'
export * from './plan-operations.ts'
export * from './task-operations.ts'
export * from './task-step-operations.ts'

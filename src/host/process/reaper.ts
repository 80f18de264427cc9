// Ends a process tree. A watchdog runs this when its station dies.
// Arguments: MARK [LEADER_PID LEADER_STARTED]
import { endProcessTree } from './end-process-tree.ts'
import { processTable } from './process-table.ts'
import { ProcessTree } from './process-tree.ts'

const [mark, pid, started] = process.argv.slice(2)
const leader = pid && started ? { pid: Number(pid), started: Number(started) } : undefined
if (mark) await endProcessTree(new ProcessTree(processTable, mark, leader))

// The program that a watchdog becomes when its station dies. Arguments: MARK [LEADER_PID LEADER_STARTED]
import { endFamily } from './end-process-tree.ts'
import { processTable } from './process-table.ts'
import { Family } from './process-tree.ts'

const [mark, pid, started] = process.argv.slice(2)
const leader = pid && started ? { pid: Number(pid), started: Number(started) } : undefined
if (mark) await endFamily(new Family(processTable, mark, leader))

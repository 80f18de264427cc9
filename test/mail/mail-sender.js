// A client in a process of its own. Sends numbered messages, each once the last is acknowledged.
import { connect } from '../../dist/client/index.js'

const [home, to, name, count] = process.argv.slice(2)
const crew = await connect({ home })
for (let number = 0; number < Number(count); number++) await crew.message({ to, text: `${name} ${number}` })
await crew.close()

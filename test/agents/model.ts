import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { LLMock } from '@copilotkit/aimock'
import { onTestFinished } from 'vitest'

export type Reply =
  string | { name: string; arguments: object } | { error: { message: string }; status: number }

/** What the model is given each time: the last thing that it was told, and the whole conversation. */
export interface Heard {
  last: string
  all: string
}

/** Each `yield` is a reply of the model's, and gives back what it hears next. */
export type Script = (first: Heard) => Generator<Reply, void, Heard>

const textOf = ({ content }) =>
  Array.isArray(content) ? content.map((part) => part.text ?? '').join('\n') : (content ?? '')

/** A model on loopback that speaks each maker's API, and plays one script in each conversation. */
export async function startModel(script: Script) {
  const mock = new LLMock({ host: '127.0.0.1', port: 0, logLevel: 'silent' })
  const model = { url: '', heard: [] as Heard[], failure: undefined as unknown }
  let playing: ReturnType<Script> | undefined
  mock.on({ predicate: () => true }, ({ messages, tools }) => {
    // Agents also ask for titles and summaries, without tools.
    if (!tools?.length) return { content: '{}' }
    const fresh = messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1)
    const heard = { last: fresh.map(textOf).join('\n'), all: messages.map(textOf).join('\n') }
    model.heard.push(heard)
    if (!messages.some(({ role }) => role === 'assistant')) playing = script(heard)
    try {
      return responseFor(playing?.next(heard).value ?? 'Nothing more.')
    } catch (error) {
      model.failure ??= error
      return { content: 'The script has failed.' }
    }
  })
  await mock.start()
  const proxy = await withNamespaces(mock.url)
  onTestFinished(async () => {
    proxy.close().closeAllConnections()
    await mock.stop()
    if (model.failure) throw model.failure
  })
  model.url = `http://127.0.0.1:${proxy.address().port}`
  return model
}

function responseFor(reply: Reply) {
  const counts = { input_tokens: 100, output_tokens: 10, prompt_tokens: 100, completion_tokens: 10 }
  const usage = { ...counts, promptTokenCount: 100, candidatesTokenCount: 10 }
  if (typeof reply === 'string') return { content: reply, usage }
  return 'error' in reply
    ? reply
    : { toolCalls: [{ ...reply, arguments: JSON.stringify(reply.arguments) }], usage }
}

/** Codex wants a namespace beside a tool's name, which the mock cannot set. Scripts write it before a slash. */
async function withNamespaces(target: string) {
  const forward = async (request, response) => {
    const { method, url } = request
    const body = (await text(request)) || undefined
    const answer = await fetch(target + url, {
      method,
      body,
      headers: { 'content-type': 'application/json' },
    })
    response.writeHead(answer.status, { 'content-type': answer.headers.get('content-type') ?? '' })
    response.end((await answer.text()).replace(/"name":"(\w+)\/(\w+)"/g, '"namespace":"$1","name":"$2"'))
  }
  // An agent may still be asking when its test ends and the model stops. It is hung up on, as by the model itself.
  const proxy = createServer((request, response) =>
    forward(request, response).catch(() => response.destroy()),
  )
  proxy.listen(0, '127.0.0.1')
  await once(proxy, 'listening')
  return proxy
}

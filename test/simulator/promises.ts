import assert from 'node:assert/strict'
import { kinds } from '../../src/crew/kernel/kinds.ts'
import { operator } from '../../src/crew/kernel/names.ts'
import { everythingSeenBy } from '../kernel/histories.ts'
import type { SimulatedStation } from '../support/simulated-station.ts'
import type { Trial } from './trial.ts'

/** What must hold on the stations that are still in the crew, once the network has healed. */
export async function checkPromises(
  trial: Trial,
  members: SimulatedStation[],
  observer: SimulatedStation,
): Promise<void> {
  const { acknowledged, sequences, runs, forgetful } = trial
  const { roster, redactions, assignments } = observer.crew
  // What an admin has erased and then been removed for may be gone from every disk.
  const owed = acknowledged.filter(({ station }) => roster.has(station))
  const isErased = (id: string) => redactions.named.pending.has(id)

  const views = await Promise.all([observer, ...members].map(({ crew }) => sharedViews(crew)))
  for (const [index, station] of members.entries()) {
    const { log, crew, replicator } = station
    assert.equal(station.digest, observer.digest, 'the digests differ')
    assert.deepEqual(views[index + 1], views[0], 'the views differ')
    assert.equal(log.problem, undefined)
    assert(!members.some(({ id }) => replicator.isBehindOn(id)), 'a station still counts itself behind')
    for (const { id, text } of owed) {
      const held = log.archive.entry(id)
      assert(held && (isErased(id) || held.text === text), 'an acknowledged record is missing')
      assert(!redactions.has(id) || held.text === '', 'redacted text is still held')
    }

    const mail = crew.mail.unread(operator).entries
    const delivered = new Set(mail.map(({ id }) => id))
    assert.equal(mail.length, delivered.size, 'a message came twice')
    assert(
      mail.every((entry) => roster.counts(entry)),
      "a removed station's message came",
    )
    assert(
      owed.every((entry) => !kinds.message.of(entry) || delivered.has(entry.id)),
      'a message never came',
    )
    const labels = mail.map(({ text }) => text.trim())
    for (const sent of sequences.values())
      assert.deepEqual(
        labels.filter((label) => sent.includes(label)),
        sent.filter((label) => labels.includes(label)),
        'messages came out of order',
      )
  }

  for (const [id, count] of runs) {
    const assignment = assignments.get(id)
    if (!assignment || !roster.has(assignment.host)) continue
    assert(count === 1 || forgetful.has(assignment.host), 'a summons ran twice')
    assert(assignment.starts >= count, 'a summons ran twice, and is not flagged')
  }
}

/** Leaves out what is each station's own. */
async function sharedViews(crew) {
  const { mail: _mail, deliveries: _deliveries, ...shared } = await everythingSeenBy(crew)
  return shared
}

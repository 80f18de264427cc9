const effort = Number(process.env.CREWMESH_TEST_EFFORT ?? 1)

/**
 * The cases that a property tries. They are the same in every run, so that the result depends on the code alone.
 * CREWMESH_TEST_EFFORT=20 searches twenty times as many new ones. A failure prints its seed.
 */
export const tries = (usual = 100) => ({ numRuns: usual * effort, ...(effort === 1 && { seed: 1 }) })

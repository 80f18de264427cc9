/** How many cases a property tries. Set CREWMESH_TEST_EFFORT=20 for a long search. A failure prints its seed. */
export const tries = (usual: number) => ({ numRuns: usual * Number(process.env.CREWMESH_TEST_EFFORT ?? 1) })

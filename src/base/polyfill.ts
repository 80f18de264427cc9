// Node 20 lacks this, and libp2p calls it.
Promise.withResolvers ??= <T>() => {
  const resolvers = {} as PromiseWithResolvers<T>
  resolvers.promise = new Promise<T>((resolve, reject) => Object.assign(resolvers, { resolve, reject }))
  return resolvers
}

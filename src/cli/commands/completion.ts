import type { Command, CommandDefinition, Commands } from '../command.ts'
import { scripts } from '../completion/scripts.ts'

const scriptCommand = (shell: keyof typeof scripts, details: string, example: string): CommandDefinition => ({
  summary: `Print the script for ${shell}`,
  details,
  examples: [example],
  define: (command, cli) =>
    command.action(() =>
      cli.json ? cli.out.json({ script: scripts[shell] }) : cli.out.write(scripts[shell]),
    ),
})

/**
 * A normal run declares only the command that was typed, so suggestions call `wholeProgram` to get them all.
 */
export const completionCommands = (wholeProgram: () => Promise<Command>): Commands => ({
  completion: {
    summary: 'Complete commands, options and names in your shell',
    commands: {
      bash: scriptCommand(
        'bash',
        'Put `eval "$(crewmesh completion bash)"` in ~/.bashrc.',
        'completion bash',
      ),
      zsh: scriptCommand(
        'zsh',
        'Put `eval "$(crewmesh completion zsh)"` in ~/.zshrc, after compinit.',
        'completion zsh',
      ),
      fish: scriptCommand(
        'fish',
        'Save it where fish looks for completions.',
        'completion fish > ~/.config/fish/completions/crewmesh.fish',
      ),
      suggest: {
        summary: 'List what the last word of a command line could become',
        details: 'The scripts call this at each Tab.',
        examples: ["completion suggest 'crewmesh summon fo'"],
        define: (command, cli) =>
          command.argument('<line>', 'the command line, up to the cursor').action(async (line) => {
            const { suggest } = await import('../completion/suggest.ts')
            const words = await suggest(await wholeProgram(), line, cli.home)
            await cli.show(words, () => words)
          }),
      },
    },
  },
})

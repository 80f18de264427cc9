title: Fan out and merge
goal: A command that greets people in two languages.
units:
  english:
    task: Export greet(name), which gives a greeting in English.
    files: src/en.js
  french:
    task: Export greet(name), which gives a greeting in French.
    files: src/fr.js
  command:
    task: Print the greeting for the language and the name given as arguments.
    files: src/main.js
    dependencies: [english, french]
    success: Both languages can be chosen.

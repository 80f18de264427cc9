# No unit has files, so each only reports. The lead adds a synthesis at the end.
title: Research swarm
goal: Choose how a small command line tool should store its data.
units:
  json: { role: researcher, task: Make the case for and against one JSON file. }
  sqlite: { role: researcher, task: Make the case for and against SQLite. }
  folder: { role: researcher, task: Make the case for and against a folder of files. }

version: v2
clean: true
inputs:
  - directory: proto
plugins:
  - local: node_modules/.bin/protoc-gen-ts_proto
    out: src/base/generated
    opt:
      - enumsAsLiterals=true
      - exportCommonSymbols=false
      - importSuffix=.ts
      - oneof=unions-value
      - outputJsonMethods=false
      - outputPartialMethods=false
      - removeEnumPrefix=true

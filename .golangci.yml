version: "2"

linters:
  default: standard
  enable: [depguard, errorlint, forbidigo, gocritic, misspell, nolintlint, revive, unconvert]
  settings:
    misspell:
      locale: UK
      ignore-rules: [synchronization, dialogs, artifact, artifacts]
    forbidigo:
      forbid:
        - pattern: ^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker)$
          msg: rules take time as an argument
    depguard:
      rules:
        pure:
          list-mode: lax
          files: ['**/agentmap/*.go', '**/netcode/{motion,stance}/*.go', '**/battle/*.go', '**/server/internal/**', '!**/server/internal/{cluster,dashboard}/**', '!$test']
          deny:
            - {pkg: net, desc: rules hold no socket}
            - {pkg: os, desc: rules hold no file}
            - {pkg: sync, desc: rules hold no lock}
            - {pkg: math/rand, desc: rules hold no random source}
            - {pkg: crypto/rand, desc: rules hold no random source}
        leaves:
          list-mode: lax
          files: ['**/agentmap/*.go', '**/netcode/*.go', '!$test']
          deny:
            - pkg: github.com/battlesync/battlesync
              desc: not in the import graph of docs/architecture.md
        formats:
          list-mode: lax
          files: ['**/netcode/wire/*.go', '**/netcode/motion/*.go', '!$test']
          allow:
            - github.com/battlesync/battlesync/agentmap$
            - github.com/battlesync/battlesync/internal/plaintext$
            - github.com/battlesync/battlesync/netcode/internal/bitio$
          deny:
            - pkg: github.com/battlesync/battlesync
              desc: not in the import graph of docs/architecture.md
        stance:
          list-mode: lax
          files: ['**/netcode/stance/*.go', '!$test']
          allow:
            - github.com/battlesync/battlesync/agentmap$
            - github.com/battlesync/battlesync/netcode/internal/bitio$
            - github.com/battlesync/battlesync/netcode/motion$
            - github.com/battlesync/battlesync/netcode/wire$
          deny:
            - pkg: github.com/battlesync/battlesync
              desc: not in the import graph of docs/architecture.md
        netsim:
          list-mode: lax
          files: ['**/netcode/netsim/*.go', '!$test']
          allow:
            - github.com/battlesync/battlesync/netcode$
          deny:
            - pkg: github.com/battlesync/battlesync
              desc: not in the import graph of docs/architecture.md
        battle:
          list-mode: lax
          files: ['**/battle/*.go', '!$test']
          allow:
            - github.com/battlesync/battlesync/agentmap$
            - github.com/battlesync/battlesync/internal/span$
            - github.com/battlesync/battlesync/netcode/motion$
            - github.com/battlesync/battlesync/netcode/stance$
            - github.com/battlesync/battlesync/netcode/wire$
          deny:
            - pkg: github.com/battlesync/battlesync
              desc: not in the import graph of docs/architecture.md
        server:
          list-mode: lax
          files: ['**/server/**', '!$test']
          allow:
            - github.com/battlesync/battlesync/agentmap$
            - github.com/battlesync/battlesync/battle$
            - github.com/battlesync/battlesync/internal/adapters$
            - github.com/battlesync/battlesync/internal/datadir$
            - github.com/battlesync/battlesync/internal/plaintext$
            - github.com/battlesync/battlesync/internal/replay$
            - github.com/battlesync/battlesync/internal/span$
            - github.com/battlesync/battlesync/internal/store$
            - github.com/battlesync/battlesync/internal/textfile$
            - github.com/battlesync/battlesync/netcode$
            - github.com/battlesync/battlesync/internal/discovery$
            - github.com/battlesync/battlesync/netcode/motion$
            - github.com/battlesync/battlesync/netcode/stance$
            - github.com/battlesync/battlesync/netcode/wire$
            - github.com/battlesync/battlesync/server/
          deny:
            - pkg: github.com/battlesync/battlesync
              desc: not in the import graph of docs/architecture.md
        client:
          list-mode: lax
          files: ['**/client/**', '!$test']
          allow:
            - github.com/battlesync/battlesync/agentmap$
            - github.com/battlesync/battlesync/client$
            - github.com/battlesync/battlesync/internal/atomicfile$
            - github.com/battlesync/battlesync/internal/tamper$
            - github.com/battlesync/battlesync/internal/textfile$
            - github.com/battlesync/battlesync/netcode$
            - github.com/battlesync/battlesync/internal/discovery$
            - github.com/battlesync/battlesync/netcode/motion$
            - github.com/battlesync/battlesync/netcode/stance$
            - github.com/battlesync/battlesync/netcode/wire$
          deny:
            - pkg: github.com/battlesync/battlesync
              desc: not in the import graph of docs/architecture.md
  exclusions:
    rules:
      - linters: [forbidigo]
        path-except: ^(agentmap|battle|netcode/motion|netcode/stance|server/internal)/
      - linters: [forbidigo]
        path: ^server/internal/(cluster|dashboard)/

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/battlesync/battlesync]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

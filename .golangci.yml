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
          files: ['**/agentmap/*.go', '**/battle/*.go', '**/netcode/{motion,stance}/*.go', '**/server/internal/{battledata,board,campaign,campaignmap,modmsg,transfer}/*.go', '!$test']
          deny:
            - {pkg: net, desc: rules are pure}
            - {pkg: os, desc: rules are pure}
            - {pkg: sync, desc: rules are pure}
            - {pkg: math/rand, desc: rules are pure}
            - {pkg: crypto/rand, desc: rules are pure}
        transport:
          list-mode: lax
          files: ['**/agentmap/**', '**/netcode/**', '!$test']
          deny:
            - {pkg: github.com/battlesync/battlesync/battle, desc: a layer above}
            - {pkg: github.com/battlesync/battlesync/client, desc: a layer above}
            - {pkg: github.com/battlesync/battlesync/server, desc: a layer above}
            - {pkg: github.com/battlesync/battlesync/bench, desc: a layer above}
        rules:
          list-mode: lax
          files: ['**/battle/**', '!$test']
          deny:
            - {pkg: github.com/battlesync/battlesync/netcode$, desc: not for rules}
            - {pkg: github.com/battlesync/battlesync/client, desc: not for rules}
            - {pkg: github.com/battlesync/battlesync/server, desc: not for rules}
            - {pkg: github.com/battlesync/battlesync/bench, desc: not for rules}
            - {pkg: github.com/battlesync/battlesync/internal/replay, desc: not for rules}
            - {pkg: github.com/battlesync/battlesync/internal/store, desc: not for rules}
        client:
          list-mode: lax
          files: ['**/client/**', '!$test']
          deny:
            - {pkg: github.com/battlesync/battlesync/battle, desc: not for a mod}
            - {pkg: github.com/battlesync/battlesync/server, desc: not for a mod}
            - {pkg: github.com/battlesync/battlesync/bench, desc: not for a mod}
            - {pkg: github.com/battlesync/battlesync/internal/standin, desc: not for a mod}
        server:
          list-mode: lax
          files: ['**/server/**', '!$test']
          deny:
            - {pkg: github.com/battlesync/battlesync/client, desc: a layer above}
            - {pkg: github.com/battlesync/battlesync/bench, desc: a layer above}
            - {pkg: github.com/battlesync/battlesync/internal/standin, desc: a layer above}
        shared:
          list-mode: lax
          files: ['${base-path}/internal/**', '!$test']
          deny:
            - {pkg: github.com/battlesync/battlesync/server, desc: a layer above}
            - {pkg: github.com/battlesync/battlesync/bench, desc: a layer above}
        single-process:
          list-mode: lax
          files: ['**/server/internal/**', '!**/server/internal/cluster/**', '!$test']
          deny:
            - {pkg: github.com/battlesync/battlesync/server/internal/cluster, desc: only for a cluster}
            - {pkg: github.com/nats-io, desc: only for a cluster}
        serve:
          list-mode: lax
          files: ['**/cmd/**', '!**/cmd/battlesync/bench*.go', '!$test']
          deny:
            - {pkg: github.com/battlesync/battlesync/bench, desc: only for the bench command}
  exclusions:
    rules:
      - linters: [forbidigo]
        path-except: ^(agentmap|battle|netcode/(motion|stance)|server/internal/(battledata|board|campaign|modmsg|world))/
      # Within the project, a name has a comment only where that says more than the name.
      - linters: [revive]
        path: (^|/)internal/
        text: ^exported:.* should have (comment|its own declaration)

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/battlesync/battlesync]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

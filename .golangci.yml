version: "2"

run:
  tests: true
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    gocognit:
      min-complexity: 30
    misspell:
      # Words of other languages that the parsers look for.
      ignore-rules: [autor, titel, artikel, juli, oktober, dezember, comentarios, momento]
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports point one way: app -> native, compat -> core -> jobs, browserpool.
    depguard:
      rules:
        adapters:
          files: ["**/native/**", "**/compat/**"]
          deny:
            - { pkg: forage/app, desc: adapters sit below app }
            - { pkg: forage/jobs, desc: adapters reach jobs through core }
            - { pkg: forage/browserpool, desc: adapters reach the browser through core }
        native:
          files: ["**/native/**"]
          deny:
            - { pkg: forage/compat, desc: adapters share code through core }
        compat:
          files: ["**/compat/**"]
          deny:
            - { pkg: forage/native, desc: adapters share code through core }
        core:
          files: ["**/core/**", "**/jobs/**", "**/browserpool/**"]
          deny:
            - { pkg: forage/app, desc: imports point away from app }
            - { pkg: forage/native, desc: imports point away from the adapters }
            - { pkg: forage/compat, desc: imports point away from the adapters }
        foundations:
          files: ["**/jobs/**", "**/browserpool/**", "!**/core/**"]
          deny:
            - { pkg: forage/core, desc: jobs and browserpool sit below core }
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [forage]

version: "2"

run:
  allow-parallel-runners: true

# No linter here reads the sources again: a cgo package in Go's cache may name the files of another clone.
linters:
  default: standard
  enable: [depguard, nolintlint, unconvert]
  exclusions:
    presets: [std-error-handling]
  settings:
    # Imports point down: capi, api, cpu, jit, core, binary, cl. Each rule keeps one layer from those below it.
    depguard:
      rules:
        api:
          files: ["!$test", "${base-path}/{cpu,jit,core,binary,cl,compiler}/**"]
          deny: [{ pkg: trefoil/api, desc: imports point down }]
        cpu:
          files: ["!$test", "${base-path}/{jit,core,binary,cl,compiler}/**"]
          deny: [{ pkg: trefoil/cpu$, desc: imports point down }]
        jit:
          files: ["!$test", "${base-path}/{core,binary,cl,compiler}/**"]
          deny: [{ pkg: trefoil/jit, desc: imports point down }]
        core:
          files: ["!$test", "${base-path}/{binary,cl,compiler}/**"]
          deny: [{ pkg: trefoil/core, desc: imports point down }]
        leaf:
          files: ["!$test", "${base-path}/{cl,cpuid,printf,settings}/**"]
          deny: [{ pkg: trefoil/, desc: these import nothing of Trefoil's }]
        services:
          files: ["!$test", "${base-path}/{headroom,trace}/**"]
          list-mode: lax
          allow: [trefoil/cl$, trefoil/settings$]
          deny: [{ pkg: trefoil/, desc: every layer may use these }]
        library:
          files: ["!$test", "${base-path}/{capi,api,cpu,jit,core,binary}/**"]
          deny:
            - { pkg: trefoil/compiler, desc: LLVM is never loaded into the application }
            - { pkg: trefoil/tests, desc: the library does not depend on its tests }
        black-box:
          files: ["${base-path}/{tests,bench}/**"]
          list-mode: lax
          allow: [trefoil/cl$, trefoil/tests, trefoil/bench]
          deny: [{ pkg: trefoil/, desc: these reach Trefoil only through the ICD loader }]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

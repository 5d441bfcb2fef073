# make demo   build, set up, and run the example flows (BUG=cart-total plants a bug)
# make test   build, set up, and run every test
# make lint   run the linters, and check that generated code is current

TOOLS := $(CURDIR)/.tools
# Each is built into a folder named for its version, so that changing one rebuilds it.
GEN_GO    := $(TOOLS)/google.golang.org/protobuf/cmd/protoc-gen-go@v1.36.12
GEN_GRPC  := $(TOOLS)/google.golang.org/grpc/cmd/protoc-gen-go-grpc@v1.6.2
GEN_REST  := $(TOOLS)/github.com/grpc-ecosystem/grpc-gateway/v2/protoc-gen-grpc-gateway@v2.34.0
GEN_DOC   := $(TOOLS)/github.com/grpc-ecosystem/grpc-gateway/v2/protoc-gen-openapiv2@v2.34.0
TEMPL     := $(TOOLS)/github.com/a-h/templ/cmd/templ@v0.3.1118
PLUGINS   := $(GEN_GO) $(GEN_GRPC) $(GEN_REST) $(GEN_DOC) $(TEMPL)
BUF       := PATH="$(GEN_GO):$(GEN_GRPC):$(GEN_REST):$(GEN_DOC):$$PATH" npx buf
# The protos that ours import, from the modules that publish them.
IMPORTS   := $(TOOLS)/proto
# The protos with their comments, which describe the MCP tools' fields.
COMMENTS  := npx buf build proto --as-file-descriptor-set --exclude-imports $(foreach each,core gateway mcp,--path proto/qamesh/$(each))
PORTAL    := services/gateway/internal/portal

LINTER    := 2.12.2
GOLANGCI  := $(TOOLS)/github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINTER)
# Its cache holds findings by path, and another checkout's would not be known for generated code.
export GOLANGCI_LINT_CACHE ?= $(TOOLS)/lint-cache

ACTIONS    := 1.7.12
ACTIONLINT := $(TOOLS)/github.com/rhysd/actionlint/cmd/actionlint@v$(ACTIONS)

export CGO_ENABLED := 0

.PHONY: build dist setup servers demo cluster test chaos test-model test-export test-grid measure-gitea race lint generate breaking bench bench-mesh bench-lists bench-portal bench-video bench-loadlog bench-healing fit-healing

build:
	GOWORK=off go build -o bin/qamesh ./cmd/qamesh

# Archives and their checksums, in dist/. Each platform takes minutes to compile the first time.
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
VERSION   ?= $(shell git describe --tags --always --dirty)
dist:
	sh scripts/dist.sh dist "$(VERSION)" $(PLATFORMS)

setup: build
	@sh scripts/setup.sh bin/qamesh

# Real servers for the tests. Without one its tests are skipped, which go test hides, so make test ends by saying so.
servers:
	@sh scripts/servers.sh $(TOOLS)

demo: setup
	bin/qamesh demo$(if $(BUG), --bug $(BUG))$(if $(REDESIGN), --redesign)

# docker-compose.yml's services as processes, until Ctrl-C. CLUSTER holds flags, such as -nats 3 -scale coordinator=2.
cluster: setup servers
	go build -o bin/cluster ./e2e/cluster/up
	@bin/cluster -binary $(CURDIR)/bin/qamesh $(CLUSTER)

# e2e runs apart: browsers that compete for two cores miss their timeouts. Its tests wait a third of the time,
# so three at once fill two cores. The fault tests mostly wait, so they start first, beside the rest. Vetting is left to lint.
PARALLEL ?= 3
test: setup servers node_modules
	all=$$(go list work) || exit; \
	go test -count=1 -vet=off -timeout 20m ./e2e/faults $$(echo "$$all" | grep -v -e '/e2e$$' -e '/e2e/faults$$'); status=$$?; \
	go test -count=1 -vet=off -parallel $(PARALLEL) -timeout 40m ./e2e || status=$$?; \
	sh scripts/servers.sh $(TOOLS) report; exit $$status

# Over 200 flows under some 35 faults. SEED= repeats a run's choices.
chaos: setup servers
	CHAOS=1 CI=1 SEED=$(SEED) go test -count=1 -vet=off -timeout 60m -v -run TestChaos ./e2e/faults

# Real models, on this machine. It takes some 40 minutes, so it is no part of CI.
test-model: setup
	sh scripts/test-model.sh bin/qamesh $(TOOLS)/models

# Runs the flows that Gitea's own Swagger document gives on that Gitea, from ../shared/realapps. It takes minutes.
measure-gitea:
	MEASURE_GITEA=1 go test -count=1 -vet=off -timeout 30m -v -run TestGeneratedFlowsOnGitea ./e2e

# Runs exports in all four frameworks. It needs Python, a JDK and Maven and takes minutes, so only a part of it is in CI.
test-export: setup node_modules
	sh scripts/test-export.sh $(TOOLS)/export

# Runs flows on Selenium's own Grid, which needs a JDK and the whole of Chromium. make test has a stand-in.
test-grid: setup
	sh scripts/test-grid.sh $(TOOLS)/grid

# The race detector needs a C compiler, which the tests themselves do not. RACE holds more flags.
RACED ?= ./libs/service ./services/browserhost ./services/mesh
race: setup
	CGO_ENABLED=1 go test -race -count=1 -vet=off $(RACE) $(RACED)

# Races @playwright/test. BENCH holds flags and parts: see docs/performance.md.
bench: setup node_modules
	@go run ./e2e/bench/speed $(BENCH)

# Times the API's lists with 100,000 executions stored.
bench-lists: setup
	go test ./e2e -run NONE -bench Lists -benchtime 200x

# Times the portal's opening of a run with 500 steps and 5,000 requests.
bench-portal: setup
	go test ./e2e -run NONE -bench Portal -benchtime 7x -timeout 30m

# Measures the mesh with a stand-in for the browser. BENCH holds flags and parts: see docs/operations.md.
bench-mesh: build servers
	@go run ./e2e/bench/mesh -binary $(CURDIR)/bin/qamesh $(BENCH)

# Records flows, and scores what is read back from the pixels. BENCH holds flags: see docs/video.md.
bench-video: setup
	@go run ./e2e/bench/video $(BENCH)

# Measures the memory that qamesh perf takes for a k6 log of 1 GiB. BENCH holds flags: see docs/load-tests.md.
bench-loadlog: build
	@go run ./e2e/bench/loadlog -binary $(CURDIR)/bin/qamesh $(BENCH)

# DATA is a file of labelled pages: see docs/healing-accuracy.md.
bench-healing:
	@go run ./e2e/bench/healing bench "$(DATA)"

fit-healing:
	@go run ./e2e/bench/healing fit "$(DATA)"

generate: $(PLUGINS) $(IMPORTS) node_modules
	$(BUF) generate
	$(COMMENTS) -o libs/mcptools/protos.binpb
	$(TEMPL)/templ fmt $(PORTAL)
	$(TEMPL)/templ generate -path $(PORTAL)

# Fails if the protos would break a program that was written against the commit BASE.
breaking: $(IMPORTS) node_modules
	@test -n "$(BASE)" || { echo "Name the release to compare with: make breaking BASE=COMMIT"; exit 2; }
	@set -e; base=$$(mktemp -d); trap 'rm -rf "$$base"' EXIT; git archive -o "$$base/protos.tar" "$(BASE)" proto; tar -xf "$$base/protos.tar" -C "$$base"; \
		mkdir "$$base/.tools"; cp -R $(IMPORTS) "$$base/.tools"; cp buf.yaml "$$base"; npx buf breaking --against "$$base"

lint: $(PLUGINS) $(IMPORTS) $(GOLANGCI) $(ACTIONLINT) node_modules
	go vet work
	$(GOLANGCI)/bin/golangci-lint run ./... ./e2e/...
	GOWORK=off go mod tidy -diff
	npx buf lint proto
	npx buf format proto --diff --exit-code
	$(BUF) generate --output $(TOOLS)/generated
	for each in libs/gen services/gateway/internal/rest services/gateway/openapi; do diff -r $$each $(TOOLS)/generated/$$each || { echo "$$each is out of date: run make generate"; exit 1; }; done
	$(COMMENTS) -o $(TOOLS)/protos.binpb && cmp $(TOOLS)/protos.binpb libs/mcptools/protos.binpb
	$(TEMPL)/templ generate -check -path $(PORTAL)
	npx eslint .
	npx tsc
	sh scripts/lint-exports.sh $(TOOLS)/export
	sh scripts/lint-action.sh $(ACTIONLINT)/bin

# Compiling them takes minutes, so conda-forge's builds come first.
$(GOLANGCI) $(ACTIONLINT):
	@echo "Installing $(@F) into .tools"
	@micromamba create -y -q -p $@ --override-channels -c conda-forge $(subst @v,=,$(@F)) >/dev/null 2>&1 || \
		GOBIN=$@/bin go install $(@:$(TOOLS)/%=%) || { rm -rf $@; exit 1; }

$(PLUGINS):
	@echo "Installing $(@:$(TOOLS)/%=%) into .tools"
	@GOBIN=$@ go install $(@:$(TOOLS)/%=%) || { rm -rf $@; exit 1; }

$(IMPORTS):
	sh scripts/proto-imports.sh $@

node_modules: package-lock.json
	@echo "Installing buf, ESLint, TypeScript, @playwright/test and an MCP client into node_modules"
	npm ci --no-audit --no-fund
	@touch $@

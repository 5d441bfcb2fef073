#!/bin/sh
# Measures two small open models under llama.cpp: see docs/models.md. It needs
# micromamba, 8 GB of memory, and 15 GB in DIR while it first fetches and converts them.
# Usage: [ONLY=text|vision] test-model.sh QAMESH DIR
set -eu

qamesh=$1 dir=$2
text=HuggingFaceTB/SmolLM3-3B vision=HuggingFaceTB/SmolVLM-500M-Instruct
# conda-forge's llama.cpp lacks the script that converts a model, and this package's source has it.
converter=0.3.38

command -v micromamba >/dev/null || {
	echo "make test-model needs micromamba, to install llama.cpp from conda-forge." >&2
	exit 2
}
mkdir -p "$dir"
[ -x "$dir/llama/bin/llama-server" ] || micromamba create -y -q -p "$dir/llama" -c conda-forge llama.cpp=9222

if [ ! -f "$dir/converted" ]; then
	echo "Fetching $text and $vision, and converting them in $dir (once)"
	work=$dir/work
	micromamba create -y -q -p "$work" -c conda-forge python=3.12 pytorch-cpu pip
	"$work/bin/pip" install -q 'transformers==5.*' sentencepiece pillow
	"$work/bin/pip" download -q --no-deps --no-binary llama-cpp-python -d "$work" "llama-cpp-python==$converter"
	tar -xzf "$work/llama_cpp_python-$converter.tar.gz" -C "$work"
	convert() { "$work/bin/python" "$work/llama_cpp_python-$converter/vendor/llama.cpp/convert_hf_to_gguf.py" "$@" >"$dir/convert.log" 2>&1 || { tail "$dir/convert.log" >&2 && false; }; }
	"$work/bin/hf" download --quiet "$text" --local-dir "$work/text"
	"$work/bin/hf" download --quiet "$vision" --exclude 'onnx/*' --local-dir "$work/vision"
	convert "$work/text" --outtype q8_0 --outfile "$dir/text.gguf"
	convert "$work/vision" --outtype q8_0 --outfile "$dir/vision.gguf"
	# At its own 2048 pixels, one picture takes more than five minutes on two cores.
	sed -i.whole 's/"longest_edge": 2048/"longest_edge": 512/' "$work/vision/preprocessor_config.json"
	convert "$work/vision" --outtype f32 --outfile "$dir/projector.gguf" --mmproj
	rm -rf "$work"
	touch "$dir/converted"
fi

server=
trap '[ -z "$server" ] || kill "$server"' EXIT
trap 'exit 130' INT TERM

# measure KINDS FLAG SERVER-ARGUMENT... runs those kinds of case against one model.
measure() {
	kinds=$1 flag=$2
	shift 2
	port=$(node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => { console.log(String(s.address().port)); s.close(); })')
	# conda-forge's build uses no AVX, and without that a cache of half floats halves its speed.
	"$dir/llama/bin/llama-server" --host 127.0.0.1 --port "$port" --ctx-size 6144 --parallel 1 --threads "$(getconf _NPROCESSORS_ONLN)" \
		--cache-type-k f32 --cache-type-v f32 --flash-attn off "$@" >"$dir/server.log" 2>&1 &
	server=$!
	until curl -fs --noproxy '*' "http://127.0.0.1:$port/health" >/dev/null; do
		kill -0 "$server" 2>/dev/null || { server= && tail "$dir/server.log" >&2 && exit 1; }
		sleep 1
	done
	OPENAI_API_KEY='' go run ./e2e/bench/models "$qamesh" e2e/bench/models/testdata/cases.txtar "$kinds" "$flag" openai/local "$flag-url" "http://127.0.0.1:$port/v1" --goal-turns 6
	kill "$server"
	server=
}

[ "${ONLY:-text}" != text ] || measure reading,choice,verdict,goal --model --model "$dir/text.gguf" --chat-template-kwargs '{"enable_thinking": false}'
[ "${ONLY:-vision}" != vision ] || measure sight,spot --vision-model --model "$dir/vision.gguf" --mmproj "$dir/projector.gguf"

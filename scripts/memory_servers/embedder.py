"""MiniLM behind OpenAI's `POST /v1/embeddings`. It runs in its own environment: embedder.py MODEL_FOLDER PORT."""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy
import onnxruntime
from tokenizers import Tokenizer

folder, port = sys.argv[1:]
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1  # idle threads spin, which takes a core from whatever is being measured
model = onnxruntime.InferenceSession(f"{folder}/onnx/model.onnx", options)
tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
tokenizer.no_padding()
tokenizer.enable_truncation(256)  # MiniLM's own limit; the file says 128


def embed(text):
    ids = numpy.array([tokenizer.encode(text).ids], dtype=numpy.int64)
    inputs = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
    mean = model.run(None, inputs)[0][0].mean(axis=0)
    return (mean / numpy.linalg.norm(mean)).tolist()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply({})

    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        vectors = map(embed, [texts] if isinstance(texts, str) else texts)
        data = [{"object": "embedding", "index": index, "embedding": vector} for index, vector in enumerate(vectors)]
        self.reply(
            {"object": "list", "model": "minilm", "data": data, "usage": {"prompt_tokens": 0, "total_tokens": 0}}
        )

    def reply(self, value):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())


ThreadingHTTPServer.request_queue_size = 128
ThreadingHTTPServer(("127.0.0.1", int(port)), Handler).serve_forever()

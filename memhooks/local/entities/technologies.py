"""The technologies that the graph knows by name. A project adds its own as a hook file's `entities`."""

# Each is its usual spelling, then any others. Letter case is ignored.
_NAMES = """
    Bash C# C++ Clojure CSS Elixir Erlang Golang Haskell HTML Java JavaScript Kotlin Lua Objective-C Perl PHP PowerShell
    Python Ruby Scala SQL TypeScript WebAssembly|Wasm Zig Zsh
    Android FreeBSD iOS Linux macOS|OSX NetBSD OpenBSD Solaris Cygwin MinGW WSL Debian Ubuntu systemd Wayland X11
    Node.js|NodeJS Deno JVM Django FastAPI Laravel Next.js|NextJS Nuxt NestJS Svelte Vue|Vue.js jQuery Tailwind Sass
    PostCSS GTK Qt NumPy PyTorch TensorFlow SQLAlchemy Pydantic Prisma TypeORM Tokio Tauri FFmpeg OpenGL Vulkan CUDA
    Autoconf Automake Bazel CMake Clang GCC LLVM MSVC Gradle Maven Meson npm pnpm Webpack Vite esbuild Rollup ESLint
    pytest mypy Jest Vitest Playwright Cypress Selenium Valgrind Git GitHub GitLab Jenkins
    BigQuery Cassandra ClickHouse DuckDB DynamoDB Elasticsearch etcd Kafka MariaDB Memcached MongoDB|Mongo MySQL
    PostgreSQL|Postgres RabbitMQ Redis SQLite|SQLite3 S3 SQS
    Ansible AWS Azure Cloudflare Docker Firebase GCP Grafana Heroku Kubernetes|k8s nginx OpenTelemetry Prometheus
    Supabase Terraform Vercel
    CORS DNS FTP GraphQL gRPC HTTP/2|HTTP2 HTTP/3|HTTP3 IMAP IPv4 IPv6 JSON JWT Kerberos LDAP MCP MQTT OAuth|OAuth2
    OIDC OpenAPI OpenSSL Protobuf QUIC SAML SMTP SSH TCP TLS TOML UDP WebRTC WebSocket|WebSockets XML YAML
"""
# These are ordinary words too, so only this spelling counts, and not as a sentence's first word.
WORDLIKE = frozenset(
    """Angular Babel Bun Cargo Celery Dart Electron Express Flask Flutter Go Helm Rails React Rust Sentry Spark Spring
    Stripe Swift Windows Yarn""".split()  # noqa: SIM905
)
BY_SPELLING = {spelling.lower(): names.split("|")[0] for names in _NAMES.split() for spelling in names.split("|")}

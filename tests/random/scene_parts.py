"""The pieces of C and C++ that scenes.py puts together.

In a piece, $x and $y are arrays of N cells, and $X and $Y point at their first. $i and $j are
subscripts that may come from data, and $c is a constant one. $m cells from $o or $u on are a slice,
and $n a short one. $k is a number and $body more pieces. No piece leaves an order to the compiler.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Storage:
    """One way to own the array $a. Each renewal leaves it with N defined cells, maybe elsewhere."""

    declaration: str
    cells: str = "$a"
    pointer: str = "$a"
    release: str = ""
    renewals: tuple[str, ...] = ()
    is_global: bool = False


STORAGE = (
    Storage(
        "cell* $a = (cell*)calloc(N, sizeof(cell));",
        release="free($a);",
        renewals=(
            "free($a); $a = (cell*)calloc(N, sizeof(cell));",
            "free($a); $a = (cell*)malloc(N * sizeof(cell)); memset($a, 3, N * sizeof(cell));",
            "$a = (cell*)realloc($a, (N + $k) * sizeof(cell));",
        ),
    ),
    Storage("static cell $a[N];", is_global=True),
    Storage("static cell $a[N];"),
    Storage("cell $a[N] = {$k, 2};"),
    Storage("struct Block $a = {1, {$k}, 2};", "$a.cells", "$a.cells"),
    Storage("static struct Block $a;", "$a.cells", "$a.cells", is_global=True),
    Storage("cell* $a = (cell*)alloca(N * sizeof(cell)); memset($a, 1, N * sizeof(cell));"),
    Storage(
        "cell* $a = mapped(NULL);",
        release="munmap($a, N * sizeof(cell));",
        renewals=("munmap($a, N * sizeof(cell)); $a = mapped($a);",),
    ),
)
C_STORAGE = (Storage("cell $a[N + turn]; memset($a, 2, sizeof $a);"),)
CPP_STORAGE = (
    Storage(
        "std::vector<cell> $a(N, $k);",
        pointer="$a.data()",
        renewals=(
            "$a.resize($a.size() + $k);",
            "$a.resize(N / 2); $a.resize(N);",
            "$a.assign(N, $k);",
            "$a.insert($a.begin(), $k);",
            "$a = std::vector<cell>($a.rbegin(), $a.rend());",
            "$a = stirred($a);",
            "$a = stirred(std::move($a));",
        ),
    ),
    Storage("static std::vector<cell> $a(N);", pointer="$a.data()", is_global=True,
            renewals=("$a.push_back($k); $a.shrink_to_fit();",)),
    Storage("std::array<cell, N> $a{};", pointer="$a.data()", renewals=("$a.fill($k);",)),
    Storage("auto $a = std::make_unique<cell[]>(N);", pointer="$a.get()",
            renewals=("$a.reset(); $a.reset(new cell[N]());",)),
    Storage("cell* $a = new cell[N]();", release="delete[] $a;",
            renewals=("delete[] $a; $a = new cell[N]();",)),
)

DEVICE_CALLS = (
    "stir($m, $X + $o, $k);",
    "stir(N, $X, $k);",
    "blend($m, $X + $o, $Y + $u);",
    "overwrite($m, $X + $o, $k);",
    "every_third($m, $X + $o);",
    "mark_odd($m, $X + $o, $Y + $u);",
    "gather_kept($m, $X + $o, $Y);",
    "see(total($m, $X + $o));",
)
# Each use of one of these is a kernel to build, so they are drawn seldom.
DEVICE_LOOPS = (
    "for (int i = 0; i < $m; i++) $x[$o + i] += (cell)i * $k;",
    "for (int i = 0; i < $m; i++) $x[$o + i] = $y[$u + i] ^ $k;",
    "for (int i = 0; i < N; i++) $x[i] = $k + (cell)i;",
    "memmove($X + $o, $Y + $u, $m * sizeof(cell));",
    "memset($X + $o, $k, $m * sizeof(cell));",
)

# Each needs C's own conversions and rounding to come out right.
COMPUTED_SUBSCRIPTS = (
    "(unsigned char)($c + 200 * turn)",
    "(signed char)($c + turn) + 128",
    "(turn - $c) % 7 + 300",
    "(turn - $c) / 2 + 300",
    "((turn - $c) >> 1) + 300",
    "(turn - 2u) % N",
    "(~turn & 255) ^ $k",
    "(int)($c * 0.5 + turn)",
    "(turn ? $c : $k)",
    "(($c > turn) + !turn) * $k",
    "(short)$x[$c] % 300 + 300",
    "((unsigned char*)$X)[$c]",
)

HOST = (
    "see($x[$i]);",
    "see(*($X + ($i)) + $y[$j]);",
    "$x[$i] = $k;",
    "$x[$i] += $y[$j];",
    "see($x[$i]++);",
    "see($x[$i] & 4 ? $y[$j] : $x[$c]);",
    "see(($x[$i] & 2) && ($y[$j] & 2));",
    "*($x[$c] & 1 ? &$x[$i] : &$y[$j]) ^= $k;",
    "see(((unsigned char*)$X)[4 * ($i) + 1]);",
    "((unsigned char*)$X)[4 * ($i) + 2] = (unsigned char)$k;",
    "see(((cell*)(uintptr_t)$X)[$i]);",
    "{ cell* at = &$x[$i]; stir(N, $X, $k); see(*at); }",
    "{ cell old = $x[$c]; stir(N, $X, $k); $x[$c] = old; }",
    "for (int i = 0; i < $n; i++) see($x[$o + i]);",
    "for (int i = $m - 1; i >= 0; i -= 37) see($x[$o + i]--);",
    "for (cell* at = $X + $o; at < $X + $o + $n; at++) see(*at);",
    "for (int i = 0; i < $m; i++) $x[$o + i] ^= (cell)rand();",
    "for (int i = 0; i < $m; i++) if (rand() % 9 == 0) $x[$o + i] = $y[$u + i];",
    "for (int i = 0, at = $c; i < $n; i++, at = (int)($x[at] % N)) see((cell)at);",
    "for (int i = 0; i < 2; i++) { see($x[$c + i]); stir(N, $X, $k); }",
    "{ int at = $o; see($x[at++]); see($x[++at]); see((at += 3, $x[at])); }",
    "{ int at = $c, *to = &at; see((*to = $o, $x[at])); }",
    "{ cell* at = $X + $o; *at++ = $k; see(*++at); at[-1] ^= $k; }",
    "see(($x[$c] = $k, $y[$x[$c]]));",
    "{ int at = $o; while (at < N - 1 && $x[at] % 3) at++; see((cell)at); }",
    "for (size_t i = $n; i-- > 0;) see($x[$o + i]);",
    "for (int i = 0; i < $m; i++) { see($x[$o + i]); i += i; }",
    "for (int i = 0; i < $m; i++) { if (rand() % 8 == 0) break; $x[$o + i] = $k; }",
    "for (int i = 0, end = 1; i < end; i++) { see($x[$o + i]); end = $n; }",
    "for (int i = 0; i < $m; i += 2) $x[$o + i] = (cell)rand();",
    "if (rand() % 2) $x[$i] = $k;",
    "(void)(rand() % 2 && ($x[$i] = $k));",
    "see(peek_on($X, $c));",
    "see(chase($X, $c, $n));",
    "see(*place_of($X, $i));",
    "*place_of($X, $i) = $k;",
    "read_short($X + $o, $m);",
    'snprintf((char*)($X + $o), $m, "%u", $y[$j]);',
    "SWAP($x[$i], $y[$c]);",
    "STIR_AND_SEE($X, $c);",
    "see(LARGER($x[$i], $y[$j]));",
    "see(peek($X, $i));",
    "poke($X, $i, $k);",
    "see(peek_kept($i));",
    "*kept = $k;",
    "see_some($X + $o, $n);",
    "{ void (*call)(cell*, int, cell) = poke; call($X, $i, $k); }",
    "{ struct View view = {$X + $o, $m}; stir($m, view.cells, $k); see(last_of(view)); }",
    "see($x[stirred_place($Y, $k)]);",
    "$x[$c] = (cell)stirred_place($Y, $k);",
    "see((stirred_place($X, $k), $x[$i]));",
    "see(stirred_place($X, $k) % 2 ? $x[$i] : $y[$j]);",
    "{ cell copy[$n]; memcpy(copy, $X + $o, sizeof copy); see(copy[$n - 1]); }",
    "{ cell news[2] = {$k, $y[$j]}; memcpy($X + $c, news, sizeof news); }",
    "see(memcmp($X + $o, $Y + $u, $m * sizeof(cell)) > 0);",
    "see(memchr($X + $o, 7, $m) != NULL);",
    "qsort($X + $o, $m, sizeof(cell), ascending);",
    "{ int order[3] = {$c, $o, $u}; qsort(order, 3, sizeof(int), by_kept); see(order[0]); }",
    'sscanf("$k 5", "%u %u", &$x[$i], $Y + $c);',
    "through_file($X + $o, $Y + $u, $m);",
    'note("%u %u\\n", $x[$i], $y[$j]);',
    "on_a_thread($X + $c);",
    "see(__atomic_fetch_add(&$x[$i], $k, __ATOMIC_RELAXED));",
    "{ cell* old = p; p = q; q = old; }",
    "p = $X;",
    "kept = $X;",
    "if ($x[$i] % 16 == 0) goto done;",
    "if ($x[$i] % 16 == 0) return;",
)
C_HOST = (
    "if (!setjmp(back)) stir_and_jump($k); see(kept[$c]);",
    "see(((struct View){$X, N}).cells[$i]);",
)
CPP_HOST = (
    "std::swap($x[$i], $y[$j]);",
    "see(std::max($x[$i], $y[$j]));",
    "std::reverse($X + $o, $X + $o + $m);",
    "std::sort($X + $o, $X + $o + $m);",
    "std::fill_n($X + $o, $n, $k);",
    "see(std::accumulate($X + $o, $X + $o + $m, 0u));",
    "see(std::vector<cell>($X + $o, $X + $o + $m).back());",
    "for (cell& it : Range{$X + $o, $n}) see(it++);",
    "{ cell& it = $x[$i]; stir(N, $X, $k); see(it); it = $k; }",
    "{ auto later = [&] { return $x[$i]++; }; stir(N, $X, $k); see(later()); }",
    "{ std::function<void()> later = [&] { $x[$c] = $k; }; stir(N, $X, 1); later(); }",
    "{ Restorer restorer($x[$i]); stir(N, $X, $k); }",
    "try { stir_and_throw($X, $k); } catch (cell thrown) { see(thrown + $x[$i]); }",
    "see(std::clamp<cell>($x[$i], 3, 900));",
    "{ std::vector<cell> some(2); some.insert(some.begin(), $X + $o, $X + $o + $m); "
    "see(some[0] + some[some.size() / 2]); }",
    "{ std::mt19937 source($x[$j]); $x[$i] = std::uniform_int_distribution<cell>(0, 9)(source); }",
    "std::cout << $x[$i] << '\\n';",
    'std::istringstream("$k") >> $x[$i];',
)

CONTROL = (
    "if ($x[$i] & 8) {\n$body\n}",
    "if (turn) {\n$body\n} else see($x[$i]);",
    "for (int step = 0; step < 3; step++) {\n$body\n}",
    "for (int step = 0; step < 3; see($x[$c]), step++) {\n$body\nif ($y[$j] & 4) continue;\n"
    "stir(N, $X, $k);\n}",
    "for (int step = 0; step < 3 && $x[$i] % 5; step++) {\n$body\n}",
    "{ int step = 0; do {\n$body\nif ($y[$j] % 4 == 0) break;\n} while (++step < 3); }",
    "switch ($x[$i] % 3) {\ncase 0: {\n$body\n}\ncase 1: see($y[$j]); break;\n"
    "default: $y[$j] = $k;\n}",
)

# A program gets only those that it names, since one construct can make heddle wary of a whole file.
# Each may name those before it.
HELPERS = {
    "Block": "struct Block { int before; cell cells[N]; int after; };",
    "View": "struct View { cell* cells; int n; };",
    "stir": "static void stir(int n, cell* a, cell k) {\n"
            "  for (int i = 0; i < n; i++) a[i] = a[i] * 5 + (a[i] >> 7) + k + (cell)i;\n}",
    "blend": "static void blend(int n, cell* a, const cell* b) {\n"
             "  for (int i = 0; i < n; i++) a[i] = a[i] * 3 + b[i];\n}",
    "overwrite": "static void overwrite(int n, cell* a, cell k) {\n"
                 "  for (int i = 0; i < n; i++) a[i] = k * (cell)i;\n}",
    "every_third": "static void every_third(int n, cell* a) {\n"
                   "  for (int i = 0; i < n; i += 3) a[i] = (cell)(n - i);\n}",
    "mark_odd": "static void mark_odd(int n, cell* a, const cell* b) {\n"
                "  for (int i = 0; i < n; i++) if (b[i] & 1) a[i] = (cell)i;\n}",
    "gather_kept": "static void gather_kept(int n, cell* a, const cell* b) {\n"
                   "  for (int i = 0; i < n; i++) a[i] += kept[b[i] % N];\n}",
    "total": "static cell total(int n, const cell* a) {\n  cell sum = 0;\n"
             "  for (int i = 0; i < n; i++) sum += a[i] * (cell)(2 * i + 1);\n  return sum;\n}",
    "see_all": "static void see_all(const cell* a) {\n  cell sum = 0;\n"
               "  for (int i = 0; i < N; i++) sum += a[i] * (cell)(rand() | 1);\n  see(sum);\n}",
    "mapped": "static cell* mapped(void* near) {\n"
              "  return (cell*)mmap(near, N * sizeof(cell), PROT_READ | PROT_WRITE,\n"
              "                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);\n}",
    "SWAP": "#define SWAP(a, b) do { cell old_ = a; a = b; b = old_; } while (0)",
    "STIR_AND_SEE": "#define STIR_AND_SEE(a, at) stir(N, a, 9); see((a)[at])",
    "LARGER": "#define LARGER(a, b) ((a) > (b) ? (a) : (b))",
    "peek": "static cell peek(const cell* a, int at) { return a[at]; }",
    "poke": "static void poke(cell* a, int at, cell value) { a[at] = value; }",
    "peek_kept": "static cell peek_kept(int at) { return kept[at]; }",
    "peek_on": "static cell peek_on(const cell* a, int at) {\n"
               "  at = (at + 301) % (N - 1);\n  a++;\n  return a[at];\n}",
    "chase": "static cell chase(const cell* a, cell at, int n) {\n"
             "  return n ? chase(a, a[at] % N, n - 1) : at;\n}",
    "place_of": "static cell* place_of(cell* a, int at) { return a + at; }",
    "read_short": "static void read_short(cell* to, size_t n) {\n  FILE* file = tmpfile();\n"
                  '  fputs("too short", file);\n  rewind(file);\n'
                  "  see((cell)fread(to, 1, n * sizeof(cell), file));\n  fclose(file);\n}",
    "see_some": "static void see_some(const cell* a, int n) { while (n--) see(*a++); }",
    "last_of": "static cell last_of(struct View view) { return view.cells[view.n - 1]; }",
    "stirred_place": "static int stirred_place(cell* a, cell k) {\n"
                     "  stir(N, a, k);\n  return rand() % N;\n}",
    "ascending": "static int ascending(const void* a, const void* b) {\n"
                 "  cell x = *(const cell*)a, y = *(const cell*)b;\n  return (x > y) - (x < y);\n}",
    "by_kept": "static int by_kept(const void* a, const void* b) {\n"
               "  return ascending(kept + *(const int*)a, kept + *(const int*)b);\n}",
    "through_file": "static void through_file(cell* to, const cell* from, size_t n) {\n"
                    "  FILE* file = tmpfile();\n  see((cell)fwrite(from, sizeof(cell), n, file));\n"
                    "  rewind(file);\n  see((cell)fread(to, sizeof(cell), n, file));\n"
                    "  fclose(file);\n}",
    "note": "static void note(const char* format, ...) {\n  va_list values;\n"
            "  va_start(values, format);\n  vprintf(format, values);\n  va_end(values);\n}",
    "on_a_thread": "static void* bump(void* at) { see(++*(cell*)at); return NULL; }\n"
                   "static void on_a_thread(cell* at) {\n  pthread_t thread;\n"
                   "  pthread_create(&thread, NULL, bump, at);\n  pthread_join(thread, NULL);\n}",
    "stir_and_jump": "static jmp_buf back;\nstatic void stir_and_jump(cell k) {\n"
                     "  cell own[N] = {k};\n  stir(N, own, k);\n  blend(N, kept, own);\n"
                     "  longjmp(back, 1);\n}",
    "stir_and_throw": "static void stir_and_throw(cell* a, cell k) {\n"
                      "  std::vector<cell> own(N, k);\n  blend(N, own.data(), a);\n"
                      "  stir(N, a, k);\n  throw own[k];\n}",
    "stirred": "static std::vector<cell> stirred(std::vector<cell> v) {\n"
               "  stir(N, v.data(), 4);\n  return v;\n}",
    "Range": "struct Range {\n  cell* first;\n  int n;\n  cell* begin() const { return first; }\n"
             "  cell* end() const { return first + n; }\n};",
    "Restorer": "struct Restorer {\n  cell &it, old;\n"
                "  explicit Restorer(cell& at) : it(at), old(at) {}\n"
                "  ~Restorer() { see(it); it = old; }\n};",
}

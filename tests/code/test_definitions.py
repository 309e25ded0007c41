import pytest

from tiers.code.definitions import bodies_of, defined_by, own_name


@pytest.mark.parametrize(
    "line",
    [
        "def total(cents):",
        "    async def total(",
        "class total(Base):",
        "total: Final = 7",
        "export default async function total(a, b) {",
        "export const total = (a: number): number => a;",
        "  const total = async (a) => {",
        "  async total(a: Cart): Promise<void> {",
        "export interface total<T> {",
        "func (c *Cart) total(ctx context.Context) error {",
        "type total struct {",
        "pub(crate) async fn total<'a>(x: &'a str) -> u8 {",
        "pub const total: usize = 4;",
        "    public static List<Item> total(int a, String b) throws IOException {",
        "    public async Task<int> total(int a)",
        "static const char *total(struct cart *c)",
        "int Cart::total(int a) const {",
        "#define total 4",
        "  def self.total(a)",
        "    private fun Cart.total(a: Int): Int {",
        "    public function total($a) {",
        "local function M.total(a)",
        "total() {",
    ],
)
def test_a_definition_is_known_in_the_common_languages(line):
    assert defined_by(line) == "total"


@pytest.mark.parametrize(
    "line",
    [
        "    return total(cents)",
        "    total = 3",
        "  const total = sum(a);",
        "total(cents)",
        "\tif total(x) {",
        "from pay import total",
        "import { total } from './pay';",
        "describe('total', () => {",
        "    x = total(",
        "    await total(",
        "# total(cents) is slow",
    ],
)
def test_a_use_is_not_one(line):
    assert defined_by(line) != "total"


@pytest.mark.parametrize("line", ["    MAX = 7", "\tMAX int = 7", "  static final int MAX = 7;"])
def test_a_constant_may_be_indented(line):
    assert defined_by(line) == "MAX"


@pytest.mark.parametrize(
    "body",
    [
        "def a(\n    x,\n):\n    y = x\n\n    return y\n",
        "int a(int x)\n{\n  return x;\n}\n",
        "def a\n  1\nend\n",
    ],
)
def test_a_body_ends_where_the_next_thing_begins(body):
    text = f"import x\n{body}next = 1\n"
    assert [text[start:end] for start, end in bodies_of(text, "a")] == [body]


def test_a_symbol_may_name_its_owner():
    assert {own_name(name) for name in ("A.run", "a::run", "A#run", "run(x)")} == {"run"}

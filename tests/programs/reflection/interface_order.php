<?php
interface A {} interface B {} interface C extends A, B {} interface D {} interface E extends D {} interface F extends C, E {}
class K implements C, E {} class L extends K {} class M extends K implements Countable { function count(): int { return 0; } }
class N implements F, A {} class O extends L {} class P implements B, C { function __toString() { return ''; } }
enum Q: int implements E {}
foreach (['C', 'F', 'K', 'L', 'M', 'N', 'O', 'P', 'Q'] as $name) { echo $name, ': ', implode(' ', class_implements($name)), "\n"; }

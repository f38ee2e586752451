<?php
highlight_string("<a>\n<?php  echo \"a \$b {\$c[0]} \${d}\t\" . \\N\\f(1.5, 'x', __LINE__); // c\n/** d */ \$x->class = <<<A\n a\nA;\n?>\n x&y");
echo "\n", highlight_string('<?= `a`', true), "\n";
$sources = ['echo 1 echo 2;', "\n\nif (1) { else }", 'class A { function f() }', '$a = ;', 'break 2; $this = 1; function f($a, $a) {}',
    'class A { public public $a; }', "f(\n1,,2);", "echo '\xFF'; \$\xE9 = 1;", 'A::class; A::list();', '"$a[";', 'new;', '1 = 2;'];
foreach ($sources as $source) {
    try {
        echo count(token_get_all("<?php $source", TOKEN_PARSE)), " tokens\n";
    } catch (CompileError $error) {
        echo $error::class, " in '", $error->getFile(), "' on line ", $error->getLine(), "\n";
    }
}

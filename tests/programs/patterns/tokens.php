<?php
$source = <<<'PHP'
    <b><?php enum A { case list; } echo "x$a[0]{$b?->c}", (int) 0x1F |> A::class; // done ?>
    PHP;
foreach (PhpToken::tokenize($source) as $token) {
    if (!$token->isIgnorable()) {
        echo $token->pos, ' ', $token->getTokenName(), ' ', $token, "\n";
    }
}
echo token_name(token_get_all('<?php A::list;', TOKEN_PARSE)[3][0]), "\n";

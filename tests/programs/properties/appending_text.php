<?php // `.=` grows a string in place only while nothing else holds it.

class Page {
    public string $body = '';
    public $loose = 1;
    public int $number = 1;
    function __construct(public readonly string $title = 'title') {}
}

function grow(object $page, &$text, $suffix): void {
    for ($i = 0; $i < 3; $i++) {
        $before = [$page->body, $text];
        $page->body .= "<$i>";
        $page->body .= $i === 1 ? $page->body : $suffix;
        $page->loose .= $suffix;
        $text .= $suffix;
        try {
            $page->number .= $suffix;
            $page->title .= $suffix;
        } catch (Error $error) {
            echo $error->getMessage(), "\n";
        }
        echo json_encode([$before, $page, $text]), "\n";
    }
}

foreach (['5', 'x', 7] as $suffix) {
    [$page, $text] = [new Page(), 'start'];
    grow($page, $text, $suffix);
    grow($page, $page->body, $suffix);
}

<?php

function attempt(callable $work): void
{
    try {
        echo json_encode($work(), JSON_PRESERVE_ZERO_FRACTION | JSON_UNESCAPED_SLASHES), "\n";
    } catch (Throwable $failure) {
        echo $failure::class, ": ", $failure->getMessage(), "\n";
    }
}

set_error_handler(function (int $level, string $message) {
    echo "[$level] $message\n";
});

$letters = new ArrayIterator(range('a', 'e'));
attempt(fn() => iterator_to_array(new LimitIterator(new InfiniteIterator($letters), 3, 4), false));
attempt(fn() => iterator_to_array(new CallbackFilterIterator($letters, fn($value, $key) => $key % 2)));
attempt(fn() => iterator_to_array(new RegexIterator($letters, '/[bd]/', flags: RegexIterator::INVERT_MATCH)));

$caching = new CachingIterator($letters);
foreach ($caching as $letter) {
    echo $letter, $caching->hasNext() ? ', ' : "\n";
}

$chain = new AppendIterator();
$chain->append(new EmptyIterator());
$chain->append($letters);
$chain->append(new ArrayIterator([9]));
attempt(fn() => iterator_to_array($chain, false));

$tree = new RecursiveArrayIterator(['a' => 1, 'b' => ['c' => 2, 'd' => ['e' => 3]], 'f' => 4]);
attempt(fn() => array_keys(iterator_to_array(new RecursiveIteratorIterator($tree, RecursiveIteratorIterator::CHILD_FIRST))));
foreach (new RecursiveTreeIterator($tree) as $key => $line) {
    echo "$key $line\n";
}

$file = new SplTempFileObject();
$file->fwrite("one\n\nthree\n");
$file->setFlags(SplFileObject::READ_AHEAD | SplFileObject::SKIP_EMPTY | SplFileObject::DROP_NEW_LINE);
attempt(fn() => iterator_to_array($file));

<?php
mt_srand(42);
echo mt_rand(), ' ', mt_rand(1, 100), ' ', mt_rand(0, PHP_INT_MAX), ' ', str_shuffle('abcdef'), "\n";

$engines = [new Random\Engine\Mt19937(1), new Random\Engine\PcgOneseq128XslRr64(1), new Random\Engine\Xoshiro256StarStar(1)];
foreach ($engines as $engine) {
    $random = new Random\Randomizer($engine);
    echo $random->getInt(1, 1000), ' ', $random->getFloat(-1, 2), ' ', $random->getBytesFromString('abc', 6), ' ';
    echo unserialize(serialize($random))->nextInt() === $random->nextInt() ? "resumes\n" : "differs\n";
}

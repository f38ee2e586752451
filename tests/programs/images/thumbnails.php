<?php // The expected output is from a PHP with libgd.
function pixels(GdImage $image): string
{
    $text = imagesx($image) . 'x' . imagesy($image) . (imageistruecolor($image) ? '' : ' palette');
    for ($y = 0; $y < imagesy($image); $y++) {
        for ($x = 0; $x < imagesx($image); $x++) {
            $color = imagecolorsforindex($image, imagecolorat($image, $x, $y));
            $text .= $color['alpha'] === 127 ? ' clear' : vsprintf(' %02x%02x%02x/%d', $color);
        }
    }
    return "$text\n";
}
function encoded(string $format, GdImage $image, int ...$options): string
{
    ob_start();
    "image$format"($image, null, ...$options);
    return ob_get_clean();
}

$source = imagecreatetruecolor(4, 2);
imagefill($source, 0, 0, imagecolorallocate($source, 200, 100, 0));
imagefilledrectangle($source, 9, 0, 2, 0, imagecolorallocatealpha($source, 0, 0, 255, 64));
imagealphablending($source, false);
imagesetpixel($source, 0, 1, imagecolorallocatealpha($source, 1, 2, 3, 127));
imagesavealpha($source, true);
echo pixels($source), pixels(imagecreatefromstring(encoded('png', $source)));
foreach (['imagecopyresampled', 'imagecopyresized'] as $copy) {
    foreach ([[2, 1], [3, 3]] as [$width, $height]) {
        $target = imagecreatetruecolor($width, $height);
        imagealphablending($target, false);
        $copy($target, $source, 0, 0, 0, 0, $width, $height, 4, 2);
        echo pixels($target);
    }
}
echo pixels(imagerotate($source, 90, 0)), pixels(imagerotate($source, -90, 0)), pixels(imagecrop($source, ['x' => 1, 'y' => 0, 'width' => 2, 'height' => 2]));
imageflip($source, IMG_FLIP_VERTICAL);
echo pixels($source), pixels(imagecreatefromstring(encoded('webp', $source, IMG_WEBP_LOSSLESS)));

$indexed = imagecreate(3, 1);
imagecolortransparent($indexed, imagecolorallocate($indexed, 9, 9, 9));
imagesetpixel($indexed, 1, 0, imagecolorallocate($indexed, 255, 0, 0));
echo pixels(imagecreatefromstring(encoded('gif', $indexed))), pixels(imagecreatefromstring(encoded('png', $indexed)));

$photo = imagecreatetruecolor(64, 48);
for ($at = 0; $at < 64 * 48; $at++) {
    imagesetpixel($photo, $at % 64, intdiv($at, 64), $at % 64 << 18 | intdiv($at, 64) << 10);
}
imageinterlace($photo, true);
foreach (['jpeg', 'gif'] as $format) {
    $file = encoded($format, $photo);
    $small = imagescale(imagecreatefromstring($file), 16);
    $color = imagecolorsforindex($small, imagecolorat($small, 8, 6));
    echo getimagesizefromstring($file)['mime'], ' ', imagesy($small), ' ', json_encode(abs($color['red'] - 132) < 16 && abs($color['green'] - 100) < 16), "\n";
}
var_dump(@imagecreatefromstring(substr(encoded('png', $photo), 0, 60)), @imagecreatefromstring('not an image at all'), @imagecreatetruecolor(1 << 20, 1 << 20));

<?php

#[\Sengi\Uncloneable]
class SplFileObject extends SplFileInfo implements RecursiveIterator, SeekableIterator
{
    public const int DROP_NEW_LINE = 1;
    public const int READ_AHEAD = 2;
    public const int SKIP_EMPTY = 4;
    public const int READ_CSV = 8;

    private mixed $__handle = null;
    private string $__mode = '';
    private string|array|null $__line = null;
    private int $__number = 0;
    private int $__flags = 0;
    private int $__maxLength = 0;
    private array $__csv = [',', '"', '\\'];
    private bool $__escapeChosen = false;

    public function __construct(string $filename, string $mode = "r", bool $useIncludePath = false, $context = null)
    {
        $this->__open($filename, $mode, $useIncludePath, $context);
    }

    public function rewind(): void
    {
        if (!@rewind($this->__stream())) {
            throw new RuntimeException("Cannot rewind file $this->__pathname");
        }
        $this->__line = null;
        $this->__number = 0;
        if ($this->__flags & self::READ_AHEAD) {
            $this->__readElement();
        }
    }

    public function eof(): bool
    {
        return feof($this->__stream());
    }

    public function valid(): bool
    {
        return $this->__flags & self::READ_AHEAD ? $this->__line !== null : $this->__handle !== null && !self::eof();
    }

    public function fgets(): string
    {
        $line = $this->__readLine() ?? throw new RuntimeException("Cannot read from file $this->__pathname");
        $this->__number++;
        return $line;
    }

    public function fread(int $length): string|false
    {
        $stream = $this->__stream();
        if ($length <= 0) {
            __reject_argument(1, 'must be greater than 0');
        }
        return fread($stream, $length);
    }

    public function fgetcsv(string $separator = ",", string $enclosure = "\"", string $escape = "\\"): array|false
    {
        $this->__stream();
        return $this->__readRecord($this->__control(__METHOD__, 1, func_get_args())) ?? false;
    }

    public function fputcsv(
        array $fields,
        string $separator = ",",
        string $enclosure = "\"",
        string $escape = "\\",
        string $eol = "\n",
    ): int|false {
        $stream = $this->__stream();
        [$separator, $enclosure, $escape] = $this->__control(__METHOD__, 2, array_slice(func_get_args(), 1, 3));
        return fputcsv($stream, $fields, $separator, $enclosure, $escape, $eol);
    }

    public function setCsvControl(string $separator = ",", string $enclosure = "\"", string $escape = "\\"): void
    {
        $chosen = $this->__control(__METHOD__, 1, func_get_args());
        $this->__csv = [$separator, $enclosure, $chosen[2]];
        $this->__escapeChosen = $this->__escapeChosen || func_num_args() === 3;
    }

    public function getCsvControl(): array
    {
        return $this->__csv;
    }

    public function flock(int $operation, &$wouldBlock = null): bool
    {
        $stream = $this->__stream();
        if (($operation & 3) === 0) {
            __reject_argument(1, 'must be one of LOCK_SH, LOCK_EX, or LOCK_UN');
        }
        return flock($stream, $operation, $wouldBlock);
    }

    public function fflush(): bool
    {
        return fflush($this->__stream());
    }

    public function ftell(): int|false
    {
        return ftell($this->__stream());
    }

    public function fseek(int $offset, int $whence = SEEK_SET): int
    {
        $this->__line = null;
        return fseek($this->__stream(), $offset, $whence);
    }

    public function fgetc(): string|false
    {
        $this->__line = null;
        $byte = fgetc($this->__stream());
        $this->__number += (int) ($byte === "\n");
        return $byte;
    }

    public function fpassthru(): int
    {
        return fpassthru($this->__stream());
    }

    public function fscanf(string $format, mixed &...$vars): array|int|null
    {
        $this->__number += (int) ($this->__line !== null);
        $line = $this->__readLine() ?? throw new RuntimeException("Cannot read from file $this->__pathname");
        return sscanf($line, $format, ...$vars);
    }

    public function fwrite(string $data, ?int $length = null): int|false
    {
        return fwrite($this->__stream(), $data, $length);
    }

    public function fstat(): array
    {
        return fstat($this->__stream()) ?: [];
    }

    public function ftruncate(int $size): bool
    {
        $stream = $this->__stream();
        if ($size < 0) {
            __reject_argument(1, 'must be greater than or equal to 0');
        }
        try {
            return __call_or_throw(LogicException::class, 'ftruncate', $stream, $size);
        } catch (LogicException) {
            throw new LogicException("Can't truncate file $this->__pathname");
        }
    }

    public function current(): string|array|false
    {
        return $this->__line ?? $this->__readElement() ?? false;
    }

    public function key(): int
    {
        return $this->__number;
    }

    public function next(): void
    {
        $this->__line = null;
        if ($this->__flags & self::READ_AHEAD) {
            $this->__readElement();
        }
        $this->__number++;
    }

    public function setFlags(int $flags): void
    {
        $this->__flags = $flags;
    }

    public function getFlags(): int
    {
        return $this->__flags & 15;
    }

    public function setMaxLineLen(int $maxLength): void
    {
        if ($maxLength < 0) {
            __reject_argument(1, 'must be greater than or equal to 0');
        }
        $this->__maxLength = $maxLength;
    }

    public function getMaxLineLen(): int
    {
        return $this->__maxLength;
    }

    public function hasChildren(): false
    {
        return false;
    }

    public function getChildren(): null
    {
        return null;
    }

    public function seek(int $line): void
    {
        $this->__stream();
        if ($line < 0) {
            __reject_argument(1, 'must be greater than or equal to 0');
        }
        self::rewind();
        for ($read = 0; $read < $line; $read++) {
            if ($this->__readElement() === null) {
                return;
            }
        }
        if ($line > 0 && !($this->__flags & self::READ_AHEAD)) {
            $this->__number++;
            $this->__line = null;
        }
    }

    public function getCurrentLine(): string
    {
        return self::fgets();
    }

    public function __toString(): string
    {
        return is_string($this->__line)
            ? $this->__line
            : $this->__readLine() ?? throw new RuntimeException("Cannot read from file $this->__pathname");
    }

    public function __open(string $filename, string $mode, bool $useIncludePath, mixed $context): void
    {
        if ($this->__handle !== null) {
            throw new Error('Cannot call constructor twice');
        }
        if (str_contains($filename, "\0")) {
            __reject_argument(1, 'must not contain any null bytes');
        }
        if (is_dir($filename)) {
            throw new LogicException('Cannot use SplFileObject with directories');
        }
        $this->__handle = __call_or_throw(
            RuntimeException::class,
            'fopen',
            $filename,
            $mode,
            $useIncludePath,
            $context,
        );
        $this->__mode = $mode;
        parent::__construct($filename);
    }

    protected function __details(): array
    {
        return [
            "\0SplFileObject\0openMode" => $this->__mode,
            "\0SplFileObject\0delimiter" => $this->__csv[0],
            "\0SplFileObject\0enclosure" => $this->__csv[1],
        ];
    }

    private function __stream(): mixed
    {
        return $this->__handle
            ?? throw new Error('The parent constructor was not called: the object is in an invalid state');
    }

    // The separator, enclosure and escape, of which `$given` overrides the first few.
    private function __control(string $method, int $firstPosition, array $given): array
    {
        foreach ($given as $index => $text) {
            if (strlen($text) > 1 || ($text === '' && $index < 2)) {
                $demand = $index < 2 ? 'a single character' : 'empty or a single character';
                __reject_argument($firstPosition + $index, "must be $demand");
            }
        }
        if (count($given) < 3 && !$this->__escapeChosen) {
            $advice = str_ends_with($method, 'Control')
                ? ' as its default value will change'
                : ', as its default value will change, either explicitly or via SplFileObject::setCsvControl()';
            __report(E_DEPRECATED, "$method(): the \$escape parameter must be provided$advice");
        }
        return $given + $this->__csv;
    }

    private function __readLine(bool $keepsEnding = false): ?string
    {
        $this->__line = null;
        if (self::eof()) {
            return null;
        }
        $line = (string) fgets($this->__handle, $this->__maxLength > 0 ? $this->__maxLength + 1 : null);
        if ($this->__flags & self::DROP_NEW_LINE && !$keepsEnding && str_ends_with($line, "\n")) {
            $line = substr($line, 0, str_ends_with($line, "\r\n") ? -2 : -1);
        }
        return $this->__line = $line;
    }

    private function __readRecord(array $control): ?array
    {
        $blanks = $this->__flags & self::DROP_NEW_LINE ? ['', "\n", "\r\n"] : [''];
        do {
            $follows = $this->__line !== null;
            $line = $this->__readLine(true);
            if ($line === null) {
                return null;
            }
            $this->__number += (int) $follows;
        } while ($this->__flags & self::SKIP_EMPTY && in_array($line, $blanks, true));
        return $this->__line = __finish_csv_record($this->__handle, $line, $control[0], $control[1], $control[2]);
    }

    // Reads what iteration shows next.
    private function __readElement(): string|array|null
    {
        if ($this->__flags & self::READ_CSV) {
            return $this->__readRecord($this->__csv);
        }
        while (true) {
            $follows = $this->__line !== null;
            if (__overrides($this, 'getcurrentline') && !self::eof()) {
                $line = $this->getCurrentLine();
                $this->__line = is_string($line) ? $line : throw new TypeError(
                    static::class . '::getCurrentLine(): Return value must be of type string, '
                    . get_debug_type($line) . ' returned',
                );
            } elseif ($this->__readLine() === null) {
                return null;
            }
            $this->__number += (int) $follows;
            if ($this->__line !== '' || !($this->__flags & self::SKIP_EMPTY)) {
                return $this->__line;
            }
            $this->__line = null;
        }
    }
}

class SplTempFileObject extends SplFileObject
{
    public function __construct(int $maxMemory = 2 * 1024 * 1024)
    {
        $name = match (true) {
            $maxMemory < 0 => 'php://memory',
            func_num_args() > 0 => "php://temp/maxmemory:$maxMemory",
            default => 'php://temp',
        };
        $this->__open($name, 'wb', false, null);
        $this->__path = '';
    }
}

<?php

// The runtime finds the properties of Exception and Error by their position.

interface Throwable extends Stringable
{
    public function getMessage(): string;

    public function getCode();

    public function getFile(): string;

    public function getLine(): int;

    public function getTrace(): array;

    public function getPrevious(): ?Throwable;

    public function getTraceAsString(): string;
}

#[\Sengi\Uncloneable]
class Exception implements Stringable, Throwable
{
    protected $message = '';
    private string $string = '';
    protected $code = 0;
    protected string $file = '';
    protected int $line = 0;
    private array $trace = [];
    private ?Throwable $previous = null;
}

class ErrorException extends Exception
{
    protected int $severity = 1;
}

#[\Sengi\Uncloneable]
class Error implements Stringable, Throwable
{
    protected $message = '';
    private string $string = '';
    protected $code = 0;
    protected string $file = '';
    protected int $line;
    private array $trace = [];
    private ?Throwable $previous = null;
}

class CompileError extends Error {}

class ParseError extends CompileError {}

class TypeError extends Error {}

class ArgumentCountError extends TypeError {}

class ValueError extends Error {}

class ArithmeticError extends Error {}

class DivisionByZeroError extends ArithmeticError {}

class UnhandledMatchError extends Error {}

class AssertionError extends Error {}

class ClosedGeneratorException extends Exception {}

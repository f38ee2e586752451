<?php

namespace Uri\WhatWg;

final readonly class Url
{
    public function equals(Url $url, \Uri\UriComparisonMode $comparisonMode = \Uri\UriComparisonMode::ExcludeFragment): bool
    {
        if ($comparisonMode === \Uri\UriComparisonMode::ExcludeFragment) {
            return $this->withFragment(null)->toAsciiString() === $url->withFragment(null)->toAsciiString();
        }
        return $this->toAsciiString() === $url->toAsciiString();
    }
}

#[\Sengi\StrictProperties]
class InvalidUrlException extends \Uri\InvalidUriException
{
    public readonly array $errors;

    public function __construct(string $message = "", array $errors = [], int $code = 0, ?\Throwable $previous = null)
    {
        parent::__construct($message, $code, $previous);
        $position = 0;
        foreach ($errors as $key => $error) {
            if ($key !== $position++ || !$error instanceof UrlValidationError) {
                throw new \ValueError(__METHOD__ . '(): Argument #2 ($errors) must be a list of ' . UrlValidationError::class);
            }
        }
        $this->errors = $errors;
    }
}

final readonly class UrlValidationError
{
    public string $context;
    public UrlValidationErrorType $type;
    public bool $failure;

    public function __construct(string $context, UrlValidationErrorType $type, bool $failure)
    {
        $this->context = $context;
        $this->type = $type;
        $this->failure = $failure;
    }
}

enum UrlValidationErrorType
{
    case DomainToAscii;
    case DomainToUnicode;
    case DomainInvalidCodePoint;
    case HostInvalidCodePoint;
    case Ipv4EmptyPart;
    case Ipv4TooManyParts;
    case Ipv4NonNumericPart;
    case Ipv4NonDecimalPart;
    case Ipv4OutOfRangePart;
    case Ipv6Unclosed;
    case Ipv6InvalidCompression;
    case Ipv6TooManyPieces;
    case Ipv6MultipleCompression;
    case Ipv6InvalidCodePoint;
    case Ipv6TooFewPieces;
    case Ipv4InIpv6TooManyPieces;
    case Ipv4InIpv6InvalidCodePoint;
    case Ipv4InIpv6OutOfRangePart;
    case Ipv4InIpv6TooFewParts;
    case InvalidUrlUnit;
    case SpecialSchemeMissingFollowingSolidus;
    case MissingSchemeNonRelativeUrl;
    case InvalidReverseSoldius;
    case InvalidCredentials;
    case HostMissing;
    case PortOutOfRange;
    case PortInvalid;
    case FileInvalidWindowsDriveLetter;
    case FileInvalidWindowsDriveLetterHost;
}

<?php

namespace Uri\Rfc3986;

final readonly class Uri
{
    public function equals(Uri $uri, \Uri\UriComparisonMode $comparisonMode = \Uri\UriComparisonMode::ExcludeFragment): bool
    {
        if ($comparisonMode === \Uri\UriComparisonMode::ExcludeFragment) {
            return $this->withFragment(null)->toString() === $uri->withFragment(null)->toString();
        }
        return $this->toString() === $uri->toString();
    }
}

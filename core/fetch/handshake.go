package fetch

import (
	"context"
	"crypto/x509"
	"errors"
	"math/rand/v2"
	"net"
	"slices"

	utls "github.com/refraction-networking/utls"
)

// handshake opens TLS on conn with the ClientHello of a browser.
func handshake(ctx context.Context, conn net.Conn, host string, browser Browser, roots *x509.CertPool, unverified bool) (secure net.Conn, isHTTP2 bool, err error) {
	hello, err := clientHello(browser)
	if err != nil {
		return nil, false, err
	}
	client := utls.UClient(conn, &utls.Config{ServerName: host, RootCAs: roots, InsecureSkipVerify: unverified}, utls.HelloCustom)
	if err = client.ApplyPreset(&hello); err == nil {
		err = client.HandshakeContext(ctx)
	}
	if bad, ok := errors.AsType[*utls.CertificateVerificationError](err); ok {
		return nil, false, &certificateError{bad.Err}
	}
	if err != nil {
		return nil, false, err
	}
	return client, client.ConnectionState().NegotiatedProtocol == "h2", nil
}

func clientHello(browser Browser) (utls.ClientHelloSpec, error) {
	switch browser {
	case Firefox:
		return utls.UTLSIdToSpec(utls.HelloFirefox_120)
	case Safari:
		return utls.UTLSIdToSpec(utls.HelloSafari_16_0)
	default:
		return chromeHello()
	}
}

// trustAnchors is the extension in which Chrome lists the roots it knows. Ours lists none.
const trustAnchors = 0xca34

// chromeHello is utls's newest Chrome, 133, with what Chrome has added since.
func chromeHello() (utls.ClientHelloSpec, error) {
	hello, err := utls.UTLSIdToSpec(utls.HelloChrome_133)
	if err != nil {
		return hello, err
	}
	for _, extension := range hello.Extensions {
		if signatures, ok := extension.(*utls.SignatureAlgorithmsExtension); ok {
			grease := utls.SignatureScheme(0x0a0a + 0x1010*rand.N(16))
			const mlDSA44, mlDSA65, mlDSA87 = 0x0904, 0x0905, 0x0906
			signatures.SupportedSignatureAlgorithms = slices.Insert(signatures.SupportedSignatureAlgorithms, 0, grease, mlDSA44, mlDSA65, mlDSA87)
		}
	}
	// The extensions come shuffled between two of GREASE.
	place := 1 + rand.N(len(hello.Extensions)-1)
	hello.Extensions = slices.Insert(hello.Extensions, place, utls.TLSExtension(&utls.GenericExtension{Id: trustAnchors, Data: []byte{0, 0}}))
	return hello, nil
}

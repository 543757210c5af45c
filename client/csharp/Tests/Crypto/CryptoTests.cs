using System.Text;
using BattleSync.Crypto;
using BattleSync.Transport;
using static BattleSync.Tests.Vectors;

namespace BattleSync.Tests;

internal static class CryptoTests
{
    [Test]
    private static void X25519MatchesRfc7748()
    {
        Check.Equal("c3da55379de9c6908e94ea4df28d084f32eccf03491c71f754b4075577a28552", Hex(X25519.SharedSecret(
            Bytes("a546e36bf0527c9d3b16154b82465edd62144c0ac1fc5a18506a2244ba449ac4"), Bytes("e6db6867583030db3594c1a424b15f7c726624ec26b3353b10a903a6d0ab1c4c"))!));
        Check.Equal("95cbde9476e8907d7aade45cb4b873f88b595a68799fa152e6f8f7647aac7957", Hex(X25519.SharedSecret(
            Bytes("4b66e9d4d1b4673c5ad22691957d6af5c11b6421e0ea01d42ca4169e7918ba0d"), Bytes("e5210f12786811d3f4b7959d0538ae2c31dbe7106fc03c3efc4cd549c715a493"))!));
    }

    [Test]
    private static void X25519IteratesAsInRfc7748()
    {
        byte[] k = [9, .. new byte[31]], u = k;
        for (int i = 1; i <= 1000; i++)
        {
            (k, u) = (X25519.SharedSecret(k, u)!, k);
            Check.That(i > 1 || Hex(k) == "422c8e7a6227d7bca1350b3e2bb7279f7897b87bb6854b783c60e80311ae3079");
        }
        Check.Equal("684cf59ba83309552800ef566f2f4d3c1c3887c49360e3875f2eb94d99532c51", Hex(k));
    }

    [Test]
    private static void DiffieHellmanMatchesRfc7748()
    {
        byte[] alice = Bytes("77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a");
        byte[] bob = Bytes("5dab087e624a8a4b79e17f8b83800ee66f3bb1292618b6fd1c2f8b27ff88e0eb");
        const string Shared = "4a5d9d5ba4ce2de1728e3bf480350f25e07e21c947d19e3376f09b3c1e161742";
        Check.Equal("8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a", Hex(X25519.PublicKey(alice)));
        Check.Equal("de9edb7d7b7dc1b4d35b61c2ece435373f8343c85b78674dadfc7e146f882b4f", Hex(X25519.PublicKey(bob)));
        Check.Equal(Shared, Hex(X25519.SharedSecret(alice, X25519.PublicKey(bob))!));
        Check.Equal(Shared, Hex(X25519.SharedSecret(bob, X25519.PublicKey(alice))!));
        Check.That(X25519.SharedSecret(alice, Bytes("e0eb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b800")) is null, "refusing a point of order 8");
    }

    /// <summary>Test cases 13 to 16 of McGrew and Viega, "The Galois/Counter Mode of Operation".</summary>
    [Test]
    private static void GcmMatchesItsPublishedVectors()
    {
        const string Text = "d9313225f88406e5a55909c5aff5269a86a7a9531534f7da2e4c303d8a318a721c3c0c95956809532fcf0e2449a6b525b16aedf5aa0de657ba637b39";
        const string Ciphertext = "522dc1f099567d07f47f37a32a84427d643a8cdcbfe5c0c97598a2bd2555d1aa8cb08e48590dbb3da7b08b1056828838c5f61e6393ba7a0abcc9f662";
        byte[] key = Bytes("feffe9928665731c6d6a8f9467308308feffe9928665731c6d6a8f9467308308"), nonce = Bytes("cafebabefacedbaddecaf888");
        Check.Equal("530f8afbc74536b9a963b4f1c4cb738b", Hex(SealAndOpen(new byte[32], new byte[12], [], [])));
        Check.Equal("cea7403d4d606b6e074ec5d3baf39d18d0d1c8a799996bf0265b98b5d48ab919", Hex(SealAndOpen(new byte[32], new byte[12], [], new byte[16])));
        Check.Equal(Ciphertext + "898015adb094dac5d93471bdec1a502270e3cc6c", Hex(SealAndOpen(key, nonce, [], Bytes(Text + "1aafd255"))));
        Check.Equal(Ciphertext + "76fc6ece0f4e1768cddf8853bb2d551b", Hex(SealAndOpen(key, nonce, Bytes("feedfacedeadbeeffeedfacedeadbeefabaddad2"), Bytes(Text))));
    }

    [Test]
    private static void GcmRefusesAnyFlippedBit()
    {
        const int AssociatedBytes = 9, TextBytes = 37;
        using var cipher = new NoiseCipher(new byte[32], TextBytes);
        byte[] genuine = new byte[AssociatedBytes + TextBytes + Gcm.TagBytes];
        cipher.Seal(7, genuine, AssociatedBytes, TextBytes);
        for (int bit = 0; bit < 8 * genuine.Length; bit++)
        {
            byte[] forged = [.. genuine];
            forged[bit / 8] ^= (byte)(1 << (bit % 8));
            Check.That(!cipher.TryOpen(7, forged, AssociatedBytes, TextBytes));
            Check.That(!cipher.TryOpen(7 ^ (1UL << (bit % 64)), genuine, AssociatedBytes, TextBytes));
        }
        Check.That(cipher.TryOpen(7, genuine, AssociatedBytes, TextBytes));
    }

    /// <summary>RFC 5869's third case, and the two of RFC 7914's section 11.</summary>
    [Test]
    private static void KeyDerivationsMatchTheirRfcs()
    {
        var (first, second) = Hashes.Hkdf([], [.. Enumerable.Repeat((byte)0x0b, 22)]);
        Check.Equal("8da4e775a563c18f715f802a063c5a31b8a11f5c5ee1879ec3454e5f3c738d2d9d201395faa4b61a96c8", Hex(first.Concat(second).Take(42)));
        Check.Equal("55ac046e56e3089fec1691c22544b605f94185216dde0465e68b9d57c20dacbc", Hex(Hashes.Pbkdf2(Encoding.ASCII.GetBytes("passwd"), Encoding.ASCII.GetBytes("salt"), 1)));
        Check.Equal("4ddcd8f60b98be21830cee5ef22701f9641a4418d04c0414aeff08876b34ab56", Hex(Hashes.Pbkdf2(Encoding.ASCII.GetBytes("Password"), Encoding.ASCII.GetBytes("NaCl"), 80_000)));
    }

    /// <summary>Answers lines of a function's name and its arguments.</summary>
    [Peer]
    private static void CryptoAnswers(string[] _)
    {
        while (Console.ReadLine()?.Split(' ') is { } words)
        {
            byte[][] arguments = [.. words.Skip(1).Select(Bytes)];
            Console.WriteLine(Hex(words[0] switch
            {
                "x25519" => X25519.SharedSecret(arguments[0], arguments[1]) ?? [],
                "gcm" => SealAndOpen(arguments[0], arguments[1], arguments[2], arguments[3]),
                "pbkdf2" => Hashes.Pbkdf2(arguments[0], arguments[1], arguments[2][0]),
                "hkdf" when Hashes.Hkdf(arguments[0], arguments[1]) is var (first, second) => [.. first, .. second],
                "fingerprint" => Encoding.ASCII.GetBytes(new ServerKey(arguments[0]).Fingerprint),
                "stretch" => new ServerKey(arguments[0]).StretchPassword(Encoding.UTF8.GetString(arguments[1])),
                _ => throw new InvalidOperationException($"there is no function {words[0]}"),
            }));
        }
    }

    /// <summary>Returns the ciphertext and the tag, having checked that they open again.</summary>
    private static byte[] SealAndOpen(byte[] key, byte[] nonce, byte[] associated, byte[] text)
    {
        using var gcm = new Gcm(key, text.Length);
        byte[] buffer = [.. associated, .. text, .. new byte[Gcm.TagBytes]];
        gcm.Seal(nonce, buffer, associated.Length, text.Length);
        byte[] result = [.. buffer.Skip(associated.Length)];
        Check.That(gcm.TryOpen(nonce, buffer, associated.Length, text.Length), "opening");
        Check.That(text.SequenceEqual(buffer.Skip(associated.Length).Take(text.Length)), "decrypting");
        return result;
    }
}

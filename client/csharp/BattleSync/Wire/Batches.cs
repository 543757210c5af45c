using BattleSync.Bits;

namespace BattleSync.Wire;

/// <summary>Unpacks the server's runs of Action and Damage messages.</summary>
internal static class Batches
{
    /// <summary>Appends a batch's messages, or none of them if it is malformed.</summary>
    public static bool TryUnpack(Batch batch, List<Message> into)
    {
        var bits = new BitReader(new ArraySegment<byte>(batch.Bits));
        int count = (int)bits.Read(7), indexBits = (int)bits.Read(5), variantBits = (int)bits.Read(5);
        if (variantBits > 16)
        {
            return false;
        }
        int before = into.Count;
        Action? last = null;
        for (; count > 0 && !bits.Failed; count--)
        {
            into.Add(bits.ReadFlag() ? ReadDamage(ref bits, indexBits) : last = ReadAction(ref bits, indexBits, variantBits, last));
        }
        if (bits.Failed)
        {
            into.RemoveRange(before, into.Count - before);
        }
        return !bits.Failed;
    }

    private static Action ReadAction(ref BitReader bits, int indexBits, int variantBits, Action? last)
    {
        var action = new Action { Agent = bits.Read(indexBits), Kind = (byte)bits.Read(2) };
        action.At.Yaw = (ushort)bits.Read(9);
        action.Variant = (ushort)bits.Read(variantBits);
        uint tick = last?.Tick ?? bits.Read(32);
        Point from = last?.At.Position ?? default;
        action.Weapon = (byte)bits.ReadCode(0);
        action.Object = bits.ReadCode(0);
        action.At.Pitch = (sbyte)bits.ReadSigned(3);
        action.Tick = tick + (uint)bits.ReadSigned(0);
        action.At.Position = new(from.X + bits.ReadSigned(10), from.Y + bits.ReadSigned(8), from.Z + bits.ReadSigned(6));
        return action;
    }

    private static Damage ReadDamage(ref BitReader bits, int indexBits)
    {
        var damage = new Damage
        {
            Attacker = bits.Read(indexBits),
            Victim = bits.Read(indexBits),
            DamageValue = (int)bits.ReadCode(3),
            Health = (int)bits.ReadCode(6),
            Kind = (byte)bits.ReadCode(0),
        };
        if (bits.ReadFlag())
        {
            damage.Claim = bits.ReadCode(12);
            damage.Shield = (byte)bits.ReadCode(0);
            damage.Object = bits.ReadCode(0);
        }
        return damage;
    }
}

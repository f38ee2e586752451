use sengi_dialects::target::X86_64;
use sengi_passes::machine::lay_out_frames::lay_out_frames;
use sengi_passes::physical::allocation::Allocation;

fn trust(allocation: Allocation<X86_64>) {
    lay_out_frames::<X86_64>(allocation);
}

fn main() {}
